// What the server adds to the Language Server Protocol for the preview.

export const PREVIEW_REQUEST = "tfpayload/preview";
export const DID_ANALYSE = "tfpayload/didAnalyse";

export interface PreviewParams {
  textDocument: { uri: string };
  position?: { line: number; character: number };
  id?: string;
}

/** One payload in one environment. Its `id` stays the same across edits. */
export interface Choice {
  id: string;
  address: string;
  attribute: string;
  environment: string | null;
  module: string;
}

export interface Preview {
  choices: Choice[];
  id: string;
  text: string;
  language: string;
  /** A sentence for people. */
  size: string;
  limit: number | null;
  bytes: number;
  isOverLimit: boolean;
  conditions: string[];
  /** Why the payload cannot be rendered. `text` then says the same. */
  error?: string;
}
