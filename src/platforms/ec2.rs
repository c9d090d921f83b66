//! What the configuration says of the image that an EC2 machine boots.

use crate::catalog::Sink;
use crate::eval::Evaluator;
use crate::payload::Image;
use crate::sinks::{BlockCursor, mentioned_strings};

/// The arguments that name the image, in resources and in the catalogue's modules.
const IMAGE_ARGUMENTS: [&str; 3] = ["ami", "image_id", "ami_ssm_parameter"];

/// Words in the names of images, and of the SSM parameters that point to them. The first that
/// matches counts.
const IMAGE_WORDS: [(&str, Image); 16] = [
    ("al2023", Image::AmazonLinux2023),
    ("amazon-linux-2023", Image::AmazonLinux2023),
    ("amzn2", Image::AmazonLinux2),
    ("amazon-linux-2/", Image::AmazonLinux2),
    ("amazon-linux-2-", Image::AmazonLinux2),
    ("ubuntu", Image::Other),
    ("debian", Image::Other),
    ("rhel", Image::Other),
    ("centos", Image::Other),
    ("rocky", Image::Other),
    ("almalinux", Image::Other),
    ("fedora", Image::Other),
    ("suse", Image::Other),
    ("flatcar", Image::Other),
    ("bottlerocket", Image::Other),
    ("windows", Image::Other),
];

/// An image is known only if every name that the block can lead to agrees.
pub(super) fn image<'w>(
    evaluator: &Evaluator<'w>,
    sink: &Sink,
    cursor: &BlockCursor<'_, 'w>,
) -> Image {
    if sink.platform() != "EC2" {
        return Image::Other;
    }
    let mut named = Vec::new();
    for argument in IMAGE_ARGUMENTS {
        if let Some(expr) = cursor.block.expr(argument) {
            let strings = mentioned_strings(evaluator, expr, cursor.env.scope);
            named.extend(strings.into_iter().flatten().filter_map(image_named));
        }
    }
    match named.split_first() {
        Some((first, others)) if others.iter().all(|other| other == first) => *first,
        _ => Image::MaybeAmazonLinux,
    }
}

fn image_named(name: &str) -> Option<Image> {
    let name = name.to_ascii_lowercase();
    let (_, image) = IMAGE_WORDS.iter().find(|(word, _)| name.contains(word))?;
    Some(*image)
}
