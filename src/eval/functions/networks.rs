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

struct Network {
    first: IBig,
    prefix: usize,
    /// 32 or 128.
    bits: usize,
}

impl Network {
    /// With `needs_prefix` off, a bare address is a network of one.
    fn argument(args: &Args, index: usize, needs_prefix: bool) -> Outcome<Self> {
        let text = args.str(index)?;
        let parse = || {
            let (address, prefix) =
                text.split_once('/').map_or((&*text, None), |(address, prefix)| (address, Some(prefix)));
            let (number, bits) = match address.parse::<Ipv6Addr>() {
                Ok(address) => (address.to_bits(), 128),
                // Terraform reads an octet with leading zeros as decimal, which the standard parser refuses.
                Err(_) => {
                    let octets: Vec<u8> = address.split('.').map(decimal).collect::<Option<_>>()?;
                    (u32::from_be_bytes(octets.try_into().ok()?).into(), 32)
                }
            };
            let prefix = prefix.map_or((!needs_prefix).then_some(bits), decimal).filter(|&prefix| prefix <= bits)?;
            let spare = usize::from(bits - prefix);
            Some(Self { first: IBig::from(number) >> spare << spare, prefix: prefix.into(), bits: bits.into() })
        };
        parse().ok_or_else(|| args.error("the prefix is not in CIDR notation"))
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

    /// The first subnet that is longer by the bits in an argument.
    fn extended(&self, args: &Args, index: usize) -> Outcome<Self> {
        let prefix = usize::try_from(args.int(index)?).ok().and_then(|more| self.prefix.checked_add(more));
        let prefix = prefix
            .filter(|&prefix| prefix <= self.bits)
            .ok_or_else(|| args.error("the address has no room for so many bits"))?;
        Ok(Self { first: self.first.clone(), prefix, bits: self.bits })
    }

    fn value(&self, args: &Args) -> Value {
        args.string(&format!("{}/{}", self.address(&self.first), self.prefix))
    }
}

fn decimal(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

fn whole(args: &Args, index: usize) -> Outcome<IBig> {
    args.number(index)?.as_integer().ok_or_else(|| args.error("a whole number is required"))
}

fn cidrhost(args: &Args) -> Outcome {
    let (network, host) = (Network::argument(args, 0, true)?, whole(args, 1)?);
    let offset = if host < IBig::ZERO { network.size() + host } else { host };
    if offset < IBig::ZERO || offset >= network.size() {
        return Err(args.error("the prefix has no host of that number"));
    }
    Ok(args.string(&network.address(&(&network.first + offset)).to_string()))
}

fn cidrnetmask(args: &Args) -> Outcome {
    let network = Network::argument(args, 0, true)?;
    if network.bits != 32 {
        return Err(args.error("only IPv4 has netmasks"));
    }
    Ok(args.string(&network.address(&((IBig::ONE << 32) - network.size())).to_string()))
}

fn cidrsubnet(args: &Args) -> Outcome {
    let network = Network::argument(args, 0, true)?;
    let (mut subnet, number) = (network.extended(args, 1)?, whole(args, 2)?);
    let offset = number * subnet.size();
    if offset < IBig::ZERO || offset >= network.size() {
        return Err(args.error("the prefix has no subnet of that number"));
    }
    subnet.first += offset;
    Ok(subnet.value(args))
}

fn cidrsubnets(args: &Args) -> Outcome {
    let network = Network::argument(args, 0, true)?;
    let mut free = network.first.clone();
    let subnets = (1..args.values.len()).map(|index| {
        let mut subnet = network.extended(args, index)?;
        subnet.first = (&free + subnet.size() - 1) / subnet.size() * subnet.size();
        free = &subnet.first + subnet.size();
        if !(1..=32).contains(&(subnet.prefix - network.prefix)) || free > &network.first + network.size() {
            return Err(args.error("the prefix has no room for a subnet"));
        }
        Ok(subnet.value(args))
    });
    Ok(Value::list(Type::String, subnets.collect::<Outcome<_>>()?))
}

fn cidrcontains(args: &Args) -> Outcome {
    let (outer, inner) = (Network::argument(args, 0, true)?, Network::argument(args, 1, false)?);
    if outer.bits != inner.bits {
        return Err(args.error("the address families differ"));
    }
    Ok((inner.first >= outer.first && &inner.first + inner.size() <= &outer.first + outer.size()).into())
}
