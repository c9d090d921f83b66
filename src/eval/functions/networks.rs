//! The `cidr` functions.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use dashu_int::IBig;

use super::signature::{Function, MANY, Returns, pure};
use super::{Args, Outcome};
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    pure("cidrhost", 2..=2, Returns::Text, cidrhost),
    pure("cidrnetmask", 1..=1, Returns::Text, cidrnetmask),
    pure("cidrsubnet", 3..=3, Returns::Text, cidrsubnet),
    pure("cidrsubnets", 1..=MANY, Returns::Collection, cidrsubnets),
    pure("cidrcontains", 2..=2, Returns::Bool, cidrcontains),
];

const NOT_CIDR: &str = "the prefix is not in CIDR notation";

struct Network {
    first: IBig,
    prefix: usize,
    /// 32 or 128.
    bits: usize,
}

impl Network {
    /// An argument in CIDR notation.
    fn argument(args: &Args, index: usize) -> Outcome<Self> {
        let text = args.str(index)?;
        let network = text
            .split_once('/')
            .and_then(|(address, prefix)| Self::parse(address, Some(prefix)));
        network.ok_or_else(|| args.error(NOT_CIDR))
    }

    /// An argument in CIDR notation, or a bare address, which is a network of one.
    fn argument_or_address(args: &Args, index: usize) -> Outcome<Self> {
        let text = args.str(index)?;
        if text.contains('/') {
            return Self::argument(args, index);
        }
        Self::parse(&text, None).ok_or_else(|| args.error(NOT_CIDR))
    }

    fn parse(address: &str, prefix: Option<&str>) -> Option<Self> {
        let (number, bits) = match address.parse::<Ipv6Addr>() {
            Ok(address) => (address.to_bits(), 128),
            // Terraform reads an octet with leading zeros as decimal, which the standard parser
            // refuses.
            Err(_) => {
                let octets: Vec<u8> = address.split('.').map(decimal).collect::<Option<_>>()?;
                (u32::from_be_bytes(octets.try_into().ok()?).into(), 32)
            }
        };
        let prefix = match prefix {
            Some(digits) => usize::from(decimal(digits)?),
            None => bits,
        };
        let host_bits = bits.checked_sub(prefix)?;
        Some(Self {
            first: IBig::from(number) >> host_bits << host_bits,
            prefix,
            bits,
        })
    }

    fn size(&self) -> IBig {
        IBig::ONE << (self.bits - self.prefix)
    }

    fn address(&self, number: &IBig) -> IpAddr {
        let number = u128::try_from(number).unwrap_or_default();
        if self.bits == 32 {
            Ipv4Addr::from_bits(number as u32).into()
        } else {
            Ipv6Addr::from_bits(number).to_canonical()
        }
    }

    /// The first subnet whose prefix is longer by the number of bits in an argument.
    fn extended(&self, args: &Args, index: usize) -> Outcome<Self> {
        match usize::try_from(args.int(index)?) {
            Ok(more) if more <= self.bits - self.prefix => Ok(Self {
                first: self.first.clone(),
                prefix: self.prefix + more,
                bits: self.bits,
            }),
            _ => Err(args.error("the address has no room for so many bits")),
        }
    }

    fn value(&self, args: &Args) -> Value {
        args.string(&format!("{}/{}", self.address(&self.first), self.prefix))
    }
}

fn decimal(digits: &str) -> Option<u8> {
    if digits.starts_with('+') {
        return None;
    }
    digits.parse().ok()
}

fn whole(args: &Args, index: usize) -> Outcome<IBig> {
    args.number(index)?
        .as_integer()
        .ok_or_else(|| args.error("a whole number is required"))
}

fn cidrhost(args: &Args) -> Outcome {
    let network = Network::argument(args, 0)?;
    let host = whole(args, 1)?;
    let offset = if host < IBig::ZERO {
        network.size() + host
    } else {
        host
    };
    if offset < IBig::ZERO || offset >= network.size() {
        return Err(args.error("the prefix has no host of that number"));
    }
    Ok(args.string(&network.address(&(&network.first + offset)).to_string()))
}

fn cidrnetmask(args: &Args) -> Outcome {
    let network = Network::argument(args, 0)?;
    if network.bits != 32 {
        return Err(args.error("only IPv4 has netmasks"));
    }
    Ok(args.string(
        &network
            .address(&((IBig::ONE << 32) - network.size()))
            .to_string(),
    ))
}

fn cidrsubnet(args: &Args) -> Outcome {
    let network = Network::argument(args, 0)?;
    let mut subnet = network.extended(args, 1)?;
    let number = whole(args, 2)?;
    let offset = number * subnet.size();
    if offset < IBig::ZERO || offset >= network.size() {
        return Err(args.error("the prefix has no subnet of that number"));
    }
    subnet.first += offset;
    Ok(subnet.value(args))
}

fn cidrsubnets(args: &Args) -> Outcome {
    let network = Network::argument(args, 0)?;
    let mut free = network.first.clone();
    let mut subnets = Vec::new();
    for index in 1..args.values.len() {
        let mut subnet = network.extended(args, index)?;
        // A subnet starts at a multiple of its size.
        subnet.first = (&free + subnet.size() - 1) / subnet.size() * subnet.size();
        free = &subnet.first + subnet.size();
        if !(1..=32).contains(&(subnet.prefix - network.prefix))
            || free > &network.first + network.size()
        {
            return Err(args.error("the prefix has no room for a subnet"));
        }
        subnets.push(subnet.value(args));
    }
    Ok(Value::list(Type::String, subnets))
}

fn cidrcontains(args: &Args) -> Outcome {
    let outer = Network::argument(args, 0)?;
    let inner = Network::argument_or_address(args, 1)?;
    if outer.bits != inner.bits {
        return Err(args.error("the address families differ"));
    }
    Ok(
        (inner.first >= outer.first && &inner.first + inner.size() <= &outer.first + outer.size())
            .into(),
    )
}
