//! Tells a typing mistake in a name from another name that is merely similar.

/// Endings that say that a file is a template.
const TEMPLATE_ENDINGS: [&str; 4] = [".tftpl", ".tpl", ".tmpl", ".template"];
/// Longer names are not compared, since the work grows with the square of the length.
const LONGEST_NAME: usize = 255;

/// Whether two names differ only in case, in separators, or by a slip in one word. The members of a
/// series, such as `node1` and `node2` or `zone-a` and `zone-b`, are different names.
pub fn is_slip(written: &str, meant: &str) -> bool {
    if written == meant || written.len().max(meant.len()) > LONGEST_NAME {
        return false;
    }
    let (written, meant) = (written.to_lowercase(), meant.to_lowercase());
    let (written, meant) = (words(&written), words(&meant));
    if written.concat() == meant.concat() {
        return true;
    }
    if written.len() != meant.len() {
        return false;
    }
    let mut differing = written.iter().zip(&meant).filter(|(a, b)| a != b);
    match (differing.next(), differing.next()) {
        (Some((written, meant)), None) => is_slip_in_word(written, meant),
        _ => false,
    }
}

/// The same, or two endings for a template are confused. A template beside a missing file with no
/// such ending is no sign of a mistake, since the file may be made from it.
pub fn is_slip_in_file_name(written: &str, meant: &str) -> bool {
    fn stem(name: &str) -> Option<&str> {
        let mut endings = TEMPLATE_ENDINGS.iter();
        endings.find_map(|ending| name.strip_suffix(ending))
    }
    is_slip(written, meant) || stem(written).is_some_and(|own| own == stem(meant).unwrap_or(meant))
}

/// Of equally close candidates, the first in the alphabet.
pub fn closest<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    candidates.min_by_key(|candidate| (strsim::osa_distance(written, candidate), *candidate))
}

fn words(name: &str) -> Vec<&str> {
    name.split(['.', '_', '-', ' ']).collect()
}

fn is_slip_in_word(written: &str, meant: &str) -> bool {
    let digits = |word: &str| {
        word.chars()
            .filter(char::is_ascii_digit)
            .collect::<String>()
    };
    if digits(written) != digits(meant) {
        return false;
    }
    let letters = |word: &str| {
        let mut letters: Vec<char> = word.chars().collect();
        letters.sort_unstable();
        letters
    };
    let allowed = match written.chars().count().max(meant.chars().count()) {
        0..=3 => usize::from(letters(written) == letters(meant)),
        4..=9 => 1,
        _ => 2,
    };
    strsim::osa_distance(written, meant) <= allowed
}

#[cfg(test)]
mod tests {
    use super::is_slip_in_file_name;

    #[test]
    fn slips_are_told_from_other_names() {
        let slips = [
            ("boto.sh", "boot.sh"),
            ("init.yml", "init.yaml"),
            ("Boot.sh", "boot.sh"),
            ("userdata.sh", "user-data.sh"),
            ("user_data.sh", "user-data.sh"),
            ("boot.hs", "boot.sh"),
            ("boot.sh.tpl", "boot.sh.tftpl"),
            ("boot.sh.tpl", "boot.sh"),
            ("démarage.sh", "démarrage.sh"),
        ];
        for (written, meant) in slips {
            assert!(is_slip_in_file_name(written, meant), "{written}");
        }
        let others = [
            ("node1.yaml", "node2.yaml"),
            ("node.yaml", "node2.yaml"),
            ("zone-a.sh", "zone-b.sh"),
            ("ca.crt", "ca.csr"),
            ("id_rsa.pub", "id_dsa.pub"),
            ("id_rsa", "id_rsa.pub"),
            ("boot.yaml", "boot.yaml.tpl"),
            ("boot.yaml", "head.yaml"),
            ("worker.ign", "worker.bu"),
        ];
        for (written, meant) in others {
            assert!(!is_slip_in_file_name(written, meant), "{written}");
        }
    }
}
