# The settings of systemd's units that boot payloads commonly write. Others are not judged.
# Source: `systemd --dump-configuration-items` of release 252, and systemd.service(5).

sections = ["Unit", "Install", "Service", "Socket", "Timer", "Path", "Mount", "Automount", "Swap", "Slice", "Scope"]

# Valid, though they look like misspellings of those below.
other_keys = ["BindTo"]

# The usual section comes first.
groups = [
  {
    sections = ["Unit"]
    keys = [
      "Description", "Documentation", "After", "Before", "Requires", "Requisite", "Wants", "BindsTo", "PartOf", "Conflicts",
      "OnFailure", "DefaultDependencies", "RequiresMountsFor", "ConditionPathExists", "ConditionFileNotEmpty",
    ]
  },
  { sections = ["Install"], keys = ["WantedBy", "RequiredBy", "Alias", "Also"] },
  {
    sections = ["Service"]
    keys = [
      "ExecStart", "ExecStop", "ExecReload", "ExecCondition", "Restart", "RestartSec", "RemainAfterExit", "PIDFile",
      "TimeoutStartSec", "SuccessExitStatus", "NotifyAccess",
    ]
  },
  { sections = ["Service", "Mount"], keys = ["Type"] },
  { sections = ["Service", "Socket"], keys = ["ExecStartPre", "ExecStartPost", "ExecStopPost"] },
  {
    sections = ["Service", "Socket", "Mount", "Swap", "Scope", "Slice"]
    keys = [
      "TimeoutSec", "TimeoutStopSec", "User", "Group", "WorkingDirectory", "Environment", "EnvironmentFile", "StandardOutput",
      "StandardError", "SyslogIdentifier", "RuntimeDirectory", "StateDirectory", "LimitNOFILE", "LimitNPROC", "LimitMEMLOCK",
      "AmbientCapabilities", "CapabilityBoundingSet", "NoNewPrivileges", "PrivateTmp", "ProtectSystem", "ProtectHome",
      "OOMScoreAdjust", "KillMode", "KillSignal", "TasksMax", "Delegate",
    ]
  },
  {
    sections = ["Timer"]
    keys = [
      "OnCalendar", "OnBootSec", "OnActiveSec", "OnUnitActiveSec", "OnUnitInactiveSec", "OnStartupSec", "RandomizedDelaySec",
      "AccuracySec", "Persistent",
    ]
  },
  { sections = ["Timer", "Path"], keys = ["Unit"] },
  { sections = ["Mount", "Swap", "Automount"], keys = ["What", "Where", "Options"] },
  { sections = ["Socket"], keys = ["ListenStream", "ListenDatagram"] },
  { sections = ["Path"], keys = ["PathExists", "PathChanged", "PathModified"] },
]

# Of the section Service.
values = {
  Type    = ["simple", "exec", "forking", "oneshot", "dbus", "notify", "notify-reload", "idle"]
  Restart = ["no", "always", "on-success", "on-failure", "on-abnormal", "on-abort", "on-watchdog"]
}
