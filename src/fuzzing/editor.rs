//! What the language server reads by itself: the frames of messages, URIs and positions.

use crate::lsp::buffers::Buffers;
use crate::lsp::positions::EditorFiles;
use crate::lsp::{transport, uri};
use crate::source::{Sources, Span};

/// Reads the bytes as a stream of messages, and each line as a URI and as a path.
pub fn read(bytes: &[u8]) {
    let mut stream = bytes;
    while let Some(body) = transport::read_body(&mut stream) {
        transport::without_lone_surrogates(&String::from_utf8_lossy(&body));
    }
    for line in String::from_utf8_lossy(bytes).lines() {
        uri::to_windows_path(line);
        uri::from_windows_path(line);
        if let Some(path) = uri::to_unix_path(line) {
            let written = uri::from_unix_path(&path).expect("the path is absolute");
            assert_eq!(uri::to_unix_path(&written), Some(path));
        }
    }
}

/// The editor's position for a place must not lead back to a later one.
pub fn locate(sources: &Sources, span: Span) {
    let files = EditorFiles {
        sources,
        buffers: &Buffers::default(),
    };
    let file = sources.file(span.file);
    let offset = files.offset(file, files.range(span).end);
    assert!(file.text().is_char_boundary(offset));
    assert!(offset <= file.line_range(0).start.max(span.end as usize));
}
