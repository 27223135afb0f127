//! Hosts and their contracts. A host streams on one channel, every day of the contract.

use fastrand::Rng;

use super::demand::{DOUYIN, KUAISHOU, TAOBAO};
use crate::calendar::Day;
use crate::chance::Chance;
use crate::tables::{Id, Tables, row};

pub struct Host {
    pub id: Id,
    pub channel: &'static str,
    /// The host's pull, relative to the others on the channel.
    pub appeal: f64,
    pub commission_percent: i64,
    pub first_day: Day,
    pub last_day: Day,
}

impl Host {
    pub fn streams_on(&self, day: Day) -> bool {
        (self.first_day..=self.last_day).contains(&day)
    }
}

/// Handle, channel, appeal, first day and the last day of those who left.
///
/// Nobody joins or leaves in the last weeks, where that would rival the planted drop. A channel has
/// fewer hosts at a time than there are regions, so every session gets an order.
const ROSTER: [(&str, &str, f64, Day, Option<Day>); 11] = [
    ("PixelPanda", DOUYIN.name, 1.5, Day::OPENING, None),
    ("TurboTofu", DOUYIN.name, 0.9, Day::OPENING, Some(Day(-400))),
    ("VelvetOtter", TAOBAO.name, 1.4, Day::OPENING, None),
    ("DiscoDumpling", KUAISHOU.name, 1.0, Day::OPENING, Some(Day(-470))),
    ("CosmicKoi", TAOBAO.name, 0.8, Day(-620), Some(Day(-300))),
    ("NeonLychee", DOUYIN.name, 1.1, Day(-480), None),
    ("MangoComet", KUAISHOU.name, 1.2, Day(-469), None),
    ("BobaRocket", TAOBAO.name, 1.0, Day(-380), None),
    ("JadeGecko", DOUYIN.name, 0.8, Day(-230), None),
    ("SunnyYak", KUAISHOU.name, 0.8, Day(-170), None),
    ("MochiFalcon", TAOBAO.name, 0.7, Day(-110), None),
];
const AGENCIES: [&str; 3] = ["Starloom", "Glowcast", "Hypewell"];

pub fn add(tables: &mut Tables, rng: &mut Rng) -> Vec<Host> {
    let mut hosts = Vec::new();
    for ((handle, channel, appeal, first_day, left_on), agency) in
        ROSTER.into_iter().zip(AGENCIES.into_iter().cycle())
    {
        let id = tables.add("hosts", row![handle, agency, first_day]);
        let commission_percent = rng.i64(8..=18);
        let rate = commission_percent as f64 / 100.0;
        tables.add("host_contracts", row![id, first_day - rng.i32(3..=14), left_on, rate]);
        let (appeal, last_day) = (appeal * rng.jitter(0.1), left_on.unwrap_or(Day::TODAY));
        hosts.push(Host { id, channel, appeal, commission_percent, first_day, last_day });
    }
    hosts
}
