// Read-only documents that show a payload as the machine receives it, and follow each edit.

import path from "node:path";
import * as vscode from "vscode";

import { chosen, literal, payloadName, placeholders, sizeSentence } from "./labels";
import type { Preview } from "./protocol";
import type { Server } from "./server";

export const PREVIEW_SCHEME = "tfpayload-preview";

/** The preview of one source file. */
interface Pane {
  preview: Preview;
  /** The user's choice. It outlasts an edit that breaks this payload for a moment. */
  wantedId: string;
  /** Why the latest text gives no payload, if `preview` is of an older one. */
  staleReason?: string;
  /** Counts requests, so that a late answer cannot replace a newer one. */
  requests: number;
}

export class Previews implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider, vscode.Disposable {
  /** By the address of the source file. */
  private readonly panes = new Map<string, Pane>();
  private readonly textChanged = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.textChanged.event;
  private readonly headerChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.headerChanged.event;
  private readonly choiceChanged = new vscode.EventEmitter<void>();
  readonly onDidChoose = this.choiceChanged.event;
  private readonly placeholderStyle = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editorInlayHint.background"),
    color: new vscode.ThemeColor("editorInlayHint.foreground"),
    fontStyle: "italic",
  });
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.textChanged,
      this.headerChanged,
      this.choiceChanged,
      this.placeholderStyle,
      vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, this),
      vscode.languages.registerCodeLensProvider({ scheme: PREVIEW_SCHEME }, this),
      server.onDidChange(() => this.refreshVisible()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.refreshVisible()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        this.markPlaceholders(document);
      }),
    );
  }

  /** Opens the preview of the editor's file. In a `.tf` file, the payload nearest to the cursor is shown. */
  async open(editor: vscode.TextEditor | undefined): Promise<void> {
    if (editor?.document.uri.scheme !== "file") {
      void vscode.window.showInformationMessage("To see a payload, open its template or its Terraform file.");
      return;
    }
    const source = editor.document.uri;
    const { line, character } = editor.selection.active;
    const preview = await this.server.preview({
      textDocument: { uri: source.toString() },
      position: { line, character },
    });
    if (preview === null && this.server.outage !== undefined) {
      void this.server.explainOutage();
      return;
    }
    if (preview === null) {
      void vscode.window.showInformationMessage("tfpayload found no payload that it can render from this file.");
      return;
    }
    this.panes.set(source.toString(), { preview, wantedId: preview.id, requests: 0 });
    this.choiceChanged.fire();
    const document = await vscode.workspace.openTextDocument(previewAddress(source));
    await this.redraw(document, preview);
    await vscode.window.showTextDocument(document, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  async choose(address: vscode.Uri | undefined): Promise<void> {
    const pane = address && this.panes.get(address.query);
    if (pane === undefined) {
      return;
    }
    const items = pane.preview.choices.map((choice) => ({
      id: choice.id,
      label: payloadName(choice),
      description: literal(choice.module) + (choice.id === pane.preview.id ? " $(check)" : ""),
    }));
    const picked = await vscode.window.showQuickPick(items, {
      placeHolder: "The payload and environment to show",
      matchOnDescription: true,
    });
    if (picked !== undefined) {
      pane.wantedId = picked.id;
      this.choiceChanged.fire();
      await this.refreshVisible();
    }
  }

  /** The choice made in a file's preview, if it has had one. */
  wantedId(source: vscode.Uri): string | undefined {
    return this.panes.get(source.toString())?.wantedId;
  }

  provideTextDocumentContent(address: vscode.Uri): string {
    return this.panes.get(address.query)?.preview.text ?? "";
  }

  /** The header is made of lenses, so that the document holds nothing but the payload. */
  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const pane = this.panes.get(document.uri.query);
    if (pane === undefined) {
      return [];
    }
    const header: vscode.Command[] = [];
    if (pane.staleReason !== undefined) {
      header.push({
        title: "$(warning) Out of date",
        tooltip: pane.staleReason,
        command: "workbench.actions.view.problems",
      });
    }
    const choice = chosen(pane.preview);
    if (choice !== undefined && pane.preview.choices.length > 1) {
      const title = `${payloadName(choice)} $(chevron-down)`;
      header.push({ title, command: "tfpayload.choosePayload", arguments: [document.uri] });
    } else if (choice !== undefined) {
      header.push({ title: payloadName(choice), command: "" });
    }
    header.push({ title: sizeSentence(pane.preview), command: "" });
    if (pane.preview.conditions.length > 0) {
      header.push({ title: `Largest variant: ${literal(pane.preview.conditions.join(", "))}`, command: "" });
    }
    return header.map((command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async refreshVisible(): Promise<void> {
    const documents = new Set(vscode.window.visibleTextEditors.map((editor) => editor.document));
    await Promise.all(Array.from(documents, (document) => this.refresh(document)));
  }

  private async refresh(document: vscode.TextDocument): Promise<void> {
    const pane = this.panes.get(document.uri.query);
    if (document.uri.scheme !== PREVIEW_SCHEME || pane === undefined) {
      return;
    }
    const request = ++pane.requests;
    const preview = await this.server.previewQuietly({ textDocument: { uri: document.uri.query }, id: pane.wantedId });
    if (request !== pane.requests || pane !== this.panes.get(document.uri.query)) {
      return;
    }
    // Half-typed text breaks a template at most keystrokes, and the last good payload is then worth more than a blank.
    const hasJustBroken = preview?.error !== undefined && preview.id === pane.preview.id && !pane.preview.error;
    if (preview === null || hasJustBroken) {
      pane.staleReason = preview?.error?.split("\n")[0] ?? this.server.outage ?? "no payload reads this file now";
    } else {
      pane.staleReason = undefined;
      pane.preview = preview;
    }
    await this.redraw(document, pane.preview);
  }

  private async redraw(document: vscode.TextDocument, preview: Preview): Promise<void> {
    this.textChanged.fire(document.uri);
    this.headerChanged.fire();
    this.markPlaceholders(document);
    if (
      document.languageId !== preview.language &&
      (await vscode.languages.getLanguages()).includes(preview.language)
    ) {
      await vscode.languages.setTextDocumentLanguage(document, preview.language);
    }
  }

  private markPlaceholders(document: vscode.TextDocument): void {
    if (document.uri.scheme !== PREVIEW_SCHEME) {
      return;
    }
    const ranges = placeholders(document.getText()).map(
      ([start, end]) => new vscode.Range(document.positionAt(start), document.positionAt(end)),
    );
    for (const editor of vscode.window.visibleTextEditors) {
      if (editor.document === document) {
        editor.setDecorations(this.placeholderStyle, ranges);
      }
    }
  }
}

/** The path titles the tab, and the query leads back to the source. */
function previewAddress(source: vscode.Uri): vscode.Uri {
  const title = `${path.posix.basename(source.path)} (rendered)`;
  return vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: title, query: source.toString() });
}
