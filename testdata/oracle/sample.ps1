<# Sets up a web server. It is only ever parsed. #>
[CmdletBinding()]
param(
    [Parameter(Mandatory = $true)][string]$Site,
    [int[]]$Ports = @(80, 443),
    [switch]$Force
)
$ErrorActionPreference = 'Stop'
$root = "C:\sites\$Site"
$headers = @{ 'X-Token' = $env:TOKEN; Accept = "application/json" }

function Write-Log([string]$Message) {
    "$(Get-Date -Format 'u') $Message" | Out-File -Append "$env:TEMP\boot.log" # one line each
}

try {
    if (-not (Test-Path $root)) {
        New-Item -ItemType Directory -Path $root -Force | Out-Null
    } elseif ($Force -and $Ports.Count -gt 1) {
        Remove-Item $root\* -Recurse 2>&1 > $null
    } else {
        Write-Log "It's there: `"$root`""
    }
    foreach ($port in $Ports) {
        New-NetFirewallRule -DisplayName ("Web {0}" -f $port) `
            -LocalPort $port -Protocol TCP
    }
    for ($i = 0; $i -lt 3; $i++) { Start-Sleep -Seconds ($i * 2) }
    $page = @"
<h1>$Site on $($env:COMPUTERNAME.ToLower())</h1>
"@
    [IO.File]::WriteAllText("$root\index.html", $page)
    switch -Regex ($Site) {
        '^www' { $kind = 'public' }
        default { $kind = 'internal' }
    }
    do {
        $state = (Get-Service W3SVC).Status
    } until ($state -eq 'Running')
    Get-Disk | Where-Object { $_.PartitionStyle -eq 'RAW' } |
        ForEach-Object { Initialize-Disk -Number $_.Number }
    & "$root\setup.exe" /quiet KIND=$kind
} catch [System.Net.WebException], [IO.IOException] {
    Write-Log $_.Exception.Message
    exit 1
} finally {
    Write-Log 'done'
}
