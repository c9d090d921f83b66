// The status bar: how full the active file's payload is, or that nothing is being checked.

import * as vscode from "vscode";

import { chosen, payloadName, shortSize } from "./labels";
import { PREVIEW_SCHEME, type Previews } from "./previews";
import type { Preview } from "./protocol";
import type { Server } from "./server";

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("tfpayload.status", vscode.StatusBarAlignment.Right, 200);
  private readonly subscriptions: vscode.Disposable;
  /** Counts requests, so that a late answer cannot replace a newer one. */
  private requests = 0;

  constructor(
    private readonly server: Server,
    private readonly previews: Previews,
  ) {
    this.item.name = "tfpayload";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      server.onDidChange(() => this.refresh()),
      previews.onDidChoose(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => this.refresh()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async refresh(): Promise<void> {
    const request = ++this.requests;
    const active = vscode.window.activeTextEditor?.document.uri;
    const source = active?.scheme === PREVIEW_SCHEME ? vscode.Uri.parse(active.query) : active;
    let preview = null;
    if (source?.scheme === "file") {
      const id = this.previews.wantedId(source);
      preview = await this.server.previewQuietly({ textDocument: { uri: source.toString() }, id });
    }
    if (request !== this.requests) {
      return;
    }
    if (this.server.outage !== undefined) {
      this.showOutage(this.server.outage);
    } else if (preview !== null) {
      this.showSize(preview, active?.scheme === PREVIEW_SCHEME);
    } else {
      this.item.hide();
    }
    await vscode.commands.executeCommand("setContext", "tfpayload.hasPayload", preview !== null);
  }

  private showOutage(reason: string): void {
    this.item.text = "$(warning) tfpayload is not running";
    this.item.tooltip = reason;
    this.item.command = "tfpayload.restart";
    this.item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    this.item.show();
  }

  private showSize(preview: Preview, isInPreview: boolean): void {
    const choice = chosen(preview);
    this.item.text = `Payload: ${shortSize(preview)}`;
    this.item.tooltip = choice === undefined ? preview.size : `${payloadName(choice)}: ${preview.size}`;
    this.item.command = isInPreview ? "tfpayload.choosePayload" : "tfpayload.showPreview";
    this.item.backgroundColor = preview.isOverLimit
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    this.item.show();
  }
}
