// Which `tfpayload` to run.

import path from "node:path";
import which from "which";

export interface Search {
  /** The value of `tfpayload.path`. */
  setting: string;
  extensionFolder: string;
  workspaceFolder: string | undefined;
  homeFolder: string;
  isTrusted: boolean;
  searchPath: string;
}

export type Program = { kind: "found"; path: string } | { kind: "missing"; reason: string };

export function findProgram(search: Search): Program {
  if (search.setting !== "") {
    return fromSetting(search);
  }
  const found = executableAt(path.join(search.extensionFolder, "bin", "tfpayload")) ?? onPath("tfpayload", search);
  if (found === undefined) {
    return missing(
      "The tfpayload program is not on PATH, and this package of the extension does not bundle it. " +
        "Install it, or set tfpayload.path.",
    );
  }
  return { kind: "found", path: found };
}

/** A setting that is wrong is reported, because running another program in its place would hide the mistake. */
function fromSetting(search: Search): Program {
  const named = search.setting.replace(/^~(?=[/\\])/, () => search.homeFolder);
  let found: string | undefined;
  if (path.isAbsolute(named)) {
    found = executableAt(named);
  } else if (path.basename(named) === named) {
    found = onPath(named, search);
  } else if (search.workspaceFolder === undefined) {
    return missing("tfpayload.path is relative, and no folder is open. Open one, or give an absolute path.");
  } else if (!search.isTrusted) {
    return missing(
      "tfpayload.path is relative to a workspace that is not trusted. Trust it, or give an absolute path.",
    );
  } else {
    found = executableAt(path.resolve(search.workspaceFolder, named));
  }
  if (found === undefined) {
    return missing("tfpayload.path names no program that can be run. Correct the setting, or clear it.");
  }
  return { kind: "found", path: found };
}

/** On Windows this also tries the extensions of programs, such as `.exe`. */
function executableAt(file: string): string | undefined {
  return which.sync(file, { nothrow: true }) ?? undefined;
}

/** A relative entry of PATH is skipped: the server starts in the workspace, which would then choose the program. */
function onPath(name: string, search: Search): string | undefined {
  for (const folder of search.searchPath.split(path.delimiter)) {
    const found = path.isAbsolute(folder) ? executableAt(path.join(folder, name)) : undefined;
    if (found !== undefined) {
      return found;
    }
  }
  return undefined;
}

function missing(reason: string): Program {
  return { kind: "missing", reason };
}
