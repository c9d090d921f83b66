import * as vscode from "vscode";

import { Previews } from "./previews";
import { Server } from "./server";
import { Status } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context.extensionPath);
  const previews = new Previews(server);
  context.subscriptions.push(
    server,
    previews,
    new Status(server, previews),
    // Not `tfpayload.preview`: the language client registers that name, which is a command of the server.
    vscode.commands.registerCommand("tfpayload.showPreview", (file?: vscode.Uri) => previews.open(editorOf(file))),
    vscode.commands.registerCommand("tfpayload.choosePayload", (preview?: vscode.Uri) =>
      previews.choose(preview ?? vscode.window.activeTextEditor?.document.uri),
    ),
    vscode.commands.registerCommand("tfpayload.restart", () => server.restart()),
    vscode.commands.registerCommand("tfpayload.showLog", () => {
      server.log.show();
    }),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("tfpayload")) {
        await server.restart();
      }
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.restart()),
  );
  running = server;
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** A button in an editor's title names its file, which need not be the active one. */
function editorOf(file: vscode.Uri | undefined): vscode.TextEditor | undefined {
  const active = vscode.window.activeTextEditor;
  if (file === undefined || active?.document.uri.toString() === file.toString()) {
    return active;
  }
  return vscode.window.visibleTextEditors.find((editor) => editor.document.uri.toString() === file.toString());
}
