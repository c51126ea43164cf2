$ErrorActionPreference = 'Stop'
[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)

# Start the browser or the tool, and sign in, here: it is done once.
[Console]::WriteLine('{"ready": true}')

while ($line = [Console]::In.ReadLine()) { # one job or row to a line, until there is no more work
    $job = $line | ConvertFrom-Json
    $item = $job.params.item
    if ($item) {
        $answer = @{ id = $job.id; exit = 0; text = "Entered $item." }
    } else {
        $answer = @{ id = $job.id; exit = 65; text = 'Please name the item.' }
    }
    [Console]::WriteLine(($answer | ConvertTo-Json -Compress))
}

# Sign out here.
