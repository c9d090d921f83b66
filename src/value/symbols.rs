//! The punctuation that a generated password may hold.

const PUNCTUATION: &str = r##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;

/// A set of ASCII punctuation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Symbols(u32);

impl Symbols {
    pub fn of(alphabet: &str) -> Self {
        let places = alphabet
            .chars()
            .filter_map(|symbol| PUNCTUATION.find(symbol));
        Self(places.fold(0, |set, place| set | 1 << place))
    }

    pub fn characters(self) -> impl Iterator<Item = char> {
        let symbols = PUNCTUATION.char_indices();
        symbols.filter_map(move |(place, symbol)| (self.0 >> place & 1 == 1).then_some(symbol))
    }
}
