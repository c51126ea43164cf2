<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <!-- One stage of mailrun. register.ps1 fills in the empty elements, and registers it. -->
  <RegistrationInfo>
    <Description>Keeps a stage of mailrun running while its user is logged in.</Description>
  </RegistrationInfo>
  <Triggers>
    <!-- Every minute, start the stage unless it is running. -->
    <TimeTrigger>
      <Repetition>
        <Interval>PT1M</Interval>
      </Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Robot">
      <UserId></UserId>
      <!-- On the user's own desktop, where a step can drive Excel or a browser. No password is stored. -->
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <!-- By default a task is killed after three days, and runs below normal priority. -->
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Robot">
    <Exec>
      <Command>%SystemRoot%\System32\cmd.exe</Command>
      <Arguments></Arguments>
      <WorkingDirectory></WorkingDirectory>
    </Exec>
  </Actions>
</Task>
