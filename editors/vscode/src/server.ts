// Starts and stops the language server, and says why when it cannot.

import os from "node:os";
import * as vscode from "vscode";
import { type DocumentSelector, LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";

import { unlinked } from "./labels";
import { findProgram } from "./program";
import { DID_ANALYSE, PREVIEW_REQUEST, type Preview, type PreviewParams } from "./protocol";
import { refusal } from "./trial";

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("tfpayload", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires after each analysis, and when the server starts or stops. */
  readonly onDidChange = this.changed.event;
  private client: LanguageClient | undefined;
  private failure: string | undefined;
  /** Starts and stops wait for each other, so that two servers never run at once. */
  private lastStep = Promise.resolve();

  constructor(private readonly extensionFolder: string) {}

  /** Why nothing is being checked, if that is so. */
  get outage(): string | undefined {
    const state = this.client?.state;
    if (this.failure === undefined && (state === State.Stopped || state === State.StartFailed)) {
      return "The tfpayload server has stopped. Its log may say why.";
    }
    return this.failure;
  }

  restart(): Promise<void> {
    this.lastStep = this.lastStep.then(async () => {
      await this.stopClient();
      await this.startClient();
      this.changed.fire();
    });
    return this.lastStep;
  }

  stop(): Promise<void> {
    this.lastStep = this.lastStep.then(() => this.stopClient());
    return this.lastStep;
  }

  /** Gives null if no payload reads the file, or if no server runs. */
  async preview(params: PreviewParams): Promise<Preview | null> {
    await this.lastStep;
    if (!this.client?.isRunning()) {
      return null;
    }
    return this.client.sendRequest<Preview | null>(PREVIEW_REQUEST, params);
  }

  /** For a refresh that the user did not ask for, whose failure belongs in the log. */
  async previewQuietly(params: PreviewParams): Promise<Preview | null> {
    try {
      return await this.preview(params);
    } catch (error) {
      this.log.warn(`No preview: ${String(error)}`);
      return null;
    }
  }

  async explainOutage(): Promise<void> {
    if (this.outage === undefined) {
      return;
    }
    const picked = await vscode.window.showErrorMessage(this.outage, "Open Settings", "Show Log", "Try Again");
    if (picked === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "@ext:tfpayload.tfpayload");
    } else if (picked === "Show Log") {
      this.log.show();
    } else if (picked === "Try Again") {
      await this.restart();
    }
  }

  dispose(): void {
    this.changed.dispose();
    this.log.dispose();
  }

  private async startClient(): Promise<void> {
    const settings = vscode.workspace.getConfiguration("tfpayload");
    const folders = (vscode.workspace.workspaceFolders ?? []).filter((folder) => folder.uri.scheme === "file");
    const workspaceFolder = folders[0]?.uri.fsPath;
    const setting = settings.get("path");
    const flags = settings.get("args");
    if (typeof setting !== "string" || !isListOfStrings(flags)) {
      this.fail("tfpayload.path must be a string, and tfpayload.args a list of strings.");
      return;
    }
    const program = findProgram({
      setting,
      extensionFolder: this.extensionFolder,
      workspaceFolder,
      homeFolder: os.homedir(),
      isTrusted: vscode.workspace.isTrusted,
      searchPath: process.env.PATH ?? "",
    });
    if (program.kind === "missing") {
      this.fail(program.reason);
      return;
    }

    const args = ["--langserver", ...flags];
    const refused = await refusal(program.path, args, workspaceFolder);
    if (refused !== undefined) {
      const cause = unlinked(refused.replace(/^error: |\n.*/gis, ""));
      this.fail(`The tfpayload server did not start: ${cause}. Check tfpayload.path and tfpayload.args.`);
      return;
    }

    this.log.info(`Starting ${program.path}`);
    const client = new LanguageClient(
      "tfpayload",
      { command: program.path, args, options: { cwd: workspaceFolder } },
      {
        documentSelector: servedFiles(folders),
        initializationOptions: { preview: true },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onNotification(DID_ANALYSE, () => {
      this.changed.fire();
    });
    client.onDidChangeState(() => {
      this.changed.fire();
    });
    this.client = client;
    try {
      await client.start();
    } catch (error) {
      this.log.error(String(error));
      this.fail("The tfpayload server did not start. Its log says why; check tfpayload.path and tfpayload.args.");
    }
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.failure = undefined;
    try {
      await client?.dispose();
    } catch (error) {
      this.log.warn(String(error));
    }
  }

  private fail(reason: string): void {
    this.failure = reason;
    this.log.error(reason);
    void this.explainOutage();
  }
}

/**
 * A payload can read a file of any name, so every file in the workspace is served. Elsewhere only Terraform's own
 * are, because opening a file starts a scan around it. Names are used, since languages belong to other extensions.
 */
function servedFiles(folders: vscode.WorkspaceFolder[]): DocumentSelector {
  return [
    ...folders.map((folder) => ({ scheme: "file", pattern: { baseUri: folder.uri.toString(), pattern: "**" } })),
    { scheme: "file", pattern: "**/*.{tf,tf.json,tofu,tofu.json,tfvars,tftpl,hcl}" },
    { scheme: "file", language: "tftpl" },
    { scheme: "file", language: "tftpl-shell" },
    { scheme: "file", language: "tftpl-yaml" },
    { scheme: "file", language: "tftpl-powershell" },
  ];
}

function isListOfStrings(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}
