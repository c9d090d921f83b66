//! Digests, name-based UUIDs and RSA decryption.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use md5::Md5;
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs8::DecodePrivateKey;
use rsa::{Pkcs1v15Encrypt, PrivateKey};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::Uuid;

use super::signature::{Function, Returns, evaluating, pure};
use super::{Args, Outcome, Stop, encodings};
use crate::eval::Evaluator;
use crate::value::Secrecy;

pub const FUNCTIONS: &[Function] = &[
    pure("md5", 1..=1, Returns::Word(32), |args| {
        of_text(args, hex::<Md5>)
    }),
    pure("sha1", 1..=1, Returns::Word(40), |args| {
        of_text(args, hex::<Sha1>)
    }),
    pure("sha256", 1..=1, Returns::Word(64), |args| {
        of_text(args, hex::<Sha256>)
    }),
    pure("sha512", 1..=1, Returns::Word(128), |args| {
        of_text(args, hex::<Sha512>)
    }),
    pure("base64sha256", 1..=1, Returns::Word(44), |args| {
        of_text(args, base64::<Sha256>)
    }),
    pure("base64sha512", 1..=1, Returns::Word(88), |args| {
        of_text(args, base64::<Sha512>)
    }),
    evaluating("filemd5", 1..=1, Returns::Word(32), |evaluator, args| {
        of_file(evaluator, args, hex::<Md5>)
    }),
    evaluating("filesha1", 1..=1, Returns::Word(40), |evaluator, args| {
        of_file(evaluator, args, hex::<Sha1>)
    }),
    evaluating("filesha256", 1..=1, Returns::Word(64), |evaluator, args| {
        of_file(evaluator, args, hex::<Sha256>)
    }),
    evaluating(
        "filesha512",
        1..=1,
        Returns::Word(128),
        |evaluator, args| of_file(evaluator, args, hex::<Sha512>),
    ),
    evaluating(
        "filebase64sha256",
        1..=1,
        Returns::Word(44),
        |evaluator, args| of_file(evaluator, args, base64::<Sha256>),
    ),
    evaluating(
        "filebase64sha512",
        1..=1,
        Returns::Word(88),
        |evaluator, args| of_file(evaluator, args, base64::<Sha512>),
    ),
    pure("uuidv5", 2..=2, Returns::Word(36), uuidv5),
    pure("rsadecrypt", 2..=2, Returns::Text, rsadecrypt).deciding_its_own_secrecy(),
];

fn hex<D: Digest>(bytes: &[u8]) -> String {
    D::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn base64<D: Digest>(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(D::digest(bytes))
}

fn of_text(args: &Args, digest: fn(&[u8]) -> String) -> Outcome {
    Ok(args.string(&digest(args.str(0)?.as_bytes())))
}

fn of_file(evaluator: &mut Evaluator, args: &Args, digest: fn(&[u8]) -> String) -> Outcome {
    match evaluator.open_file(&args.values[0], args.span)? {
        Ok(file) => Ok(args.string(&digest(file.bytes()))),
        Err(unknown) => Ok(unknown),
    }
}

fn uuidv5(args: &Args) -> Outcome {
    let namespace = match &*args.str(0)? {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => Uuid::parse_str(other).map_err(|_| args.error("the namespace is not valid"))?,
    };
    Ok(args.string(&Uuid::new_v5(&namespace, args.str(1)?.as_bytes()).to_string()))
}

fn rsadecrypt(args: &Args) -> Outcome {
    const STEPS_PER_DECRYPTION: u64 = 100_000;
    let ciphertext = encodings::decoded_bytes(args)?;
    let key = args.str(1)?;
    args.charge(STEPS_PER_DECRYPTION)?;
    if key.contains("BEGIN OPENSSH PRIVATE KEY") {
        return Err(Stop::Unknown);
    }
    let parsed = PrivateKey::from_pkcs1_pem(key.trim())
        .ok()
        .or_else(|| PrivateKey::from_pkcs8_pem(key.trim()).ok());
    let key = parsed.ok_or_else(|| args.error("the private key is not valid"))?;
    let bytes = key
        .decrypt(Pkcs1v15Encrypt, &ciphertext)
        .map_err(|_| args.error("the text cannot be decrypted"))?;
    let plain = encodings::utf8(args, &bytes)?;
    // The result is sensitive, but it does not inherit the mark of a private key from its argument.
    Ok(plain.with_secrecy(Secrecy::SENSITIVE))
}
