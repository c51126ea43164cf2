# Registers a Task Scheduler task for each stage. Run it as the user whose desktop the steps use:
#
#     powershell -ExecutionPolicy Bypass -File deploy\windows\register.ps1
#
# Add "-Stages work" on a machine that only runs steps, and "-Tags windows" for the steps that are on that tag.
# The stages stay up, since a window that opened every minute would take the keyboard from a running step.
# Each logs to mailrun-STAGE.log in the robot's folder.
param(
    [ValidateSet('dispatch', 'work', 'send')]
    [string[]]$Stages = ('dispatch', 'work', 'send'),
    [ValidatePattern('^[\w,.-]+$')]
    [string[]]$Tags,
    [string]$Mailrun = «if .Windows»«ps .Program»«else»'mailrun.exe'«end»
)
$ErrorActionPreference = 'Stop'

$folder = [IO.Path]::GetFullPath([IO.Path]::Combine($PSScriptRoot, '..', '..'))
if (-not [IO.Path]::IsPathRooted($Mailrun)) {
    $Mailrun = @(Get-Command $Mailrun -CommandType Application)[0].Source
}
if ($folder.StartsWith('\\')) {
    throw "A task cannot start in the network folder $folder. Move the robot to a local disk."
}

foreach ($stage in $Stages) {
    $flags = if ($stage -eq 'work' -and $Tags) { "--follow --tags $($Tags -join ',')" } else { '--follow' }
    # /s makes cmd take off the outer quotes and no others.
    $arguments = "/d /v:off /s /c `"`"$Mailrun`" --config mailrun.toml $stage $flags 2>>mailrun-$stage.log`""
    # A lone % is safe, but a task has no way to quote the name of a variable between two.
    foreach ($text in $folder, $arguments) {
        if ([Environment]::ExpandEnvironmentVariables($text) -ne $text) {
            throw "Task Scheduler would take part of $text for a variable. Rename that folder."
        }
    }
    $xml = [xml][IO.File]::ReadAllText([IO.Path]::Combine($PSScriptRoot, 'task.xml'))
    $xml.Task.Principals.Principal.UserId = [Environment]::UserDomainName + '\' + [Environment]::UserName
    $xml.Task.Actions.Exec.Arguments = $arguments
    $xml.Task.Actions.Exec.WorkingDirectory = $folder
    Register-ScheduledTask -TaskName "mailrun $stage" -Xml $xml.OuterXml -Force
}
