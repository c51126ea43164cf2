*** Settings ***
Library    OperatingSystem

*** Tasks ***
Check the supplier
    IF    $supplier == "nobody"    Fail    Rejected: There is no such supplier.

Write the order
    Create File    %{MAILRUN_OUTPUT}/order.txt    An order from ${supplier}

Close the applications
    [Tags]    stop
    Log To Console    Nothing was left open.
