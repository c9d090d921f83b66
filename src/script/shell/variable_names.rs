//! The variables that a script does not have to set, and those that belong to other programs.

/// Set by the shell, by systemd, by a login, by cloud-init, or by /etc/os-release.
#[rustfmt::skip]
pub const SUPPLIED: &[&str] = &[
    "COLUMNS", "DIRSTACK", "DISPLAY", "EDITOR", "EPOCHREALTIME", "EPOCHSECONDS", "EUID", "FUNCNAME",
    "GROUPS", "HOME", "HOSTNAME", "HOSTTYPE", "ID", "ID_LIKE", "IFS", "INSTANCE_ID", "INVOCATION_ID",
    "LANG", "LINENO", "LINES", "LOGNAME", "MACHTYPE", "MAIL", "MAPFILE", "NAME", "OLDPWD", "OPTARG",
    "OPTERR", "OPTIND", "OSTYPE", "PATH", "PIPESTATUS", "PLATFORM_ID", "PPID", "PRETTY_NAME", "PS1",
    "PS2", "PS4", "PWD", "RANDOM", "REPLY", "SECONDS", "SHELL", "SHELLOPTS", "SHLVL", "SRANDOM", "TERM",
    "TMPDIR", "TZ", "UBUNTU_CODENAME", "UID", "USER", "VARIANT_ID", "VERSION", "VERSION_CODENAME",
    "VERSION_ID", "_",
];
/// The names in `SUPPLIED` that only /etc/os-release sets, and that people also use for their own.
pub const RELEASE_NAMES: [&str; 3] = ["ID", "NAME", "VERSION"];
pub const SUPPLIED_PREFIXES: [&str; 7] =
    ["BASH", "COMP_", "DISTRIB_", "LC_", "SSH_", "SUDO_", "XDG_"];

/// Variables of nginx, yum, apt, systemd and PHP, which a script means to write as they are.
#[rustfmt::skip]
pub const FOREIGN: &[&str] = &[
    "MAINPID", "_GET", "_POST", "_SERVER", "awsdomain", "awsregion", "basearch", "binary_remote_addr",
    "body_bytes_sent", "distro_codename", "distro_id", "document_root", "fastcgi_script_name", "http_host", "http_referer",
    "http_upgrade", "http_user_agent", "proxy_add_x_forwarded_for", "query_string", "releasever",
    "remote_addr", "remote_user", "request_uri", "server_name", "time_local",
];
/// Also nginx's, but as likely a script's own.
pub const AMBIGUOUS_FOREIGN: [&str; 6] = ["args", "host", "request", "scheme", "status", "uri"];
