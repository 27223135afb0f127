//! How much each channel sells in each region on each day, and the drop planted in that.

use fastrand::Rng;

use crate::calendar::{Calendar, Day};
use crate::chance::Chance;
use crate::money::Money;

pub struct Channel {
    pub name: &'static str,
    pub share: f64,
    pub typical_order: Money,
}

pub const DOUYIN: Channel = Channel { name: "Douyin", share: 0.5, typical_order: Money::yuan(590) };
pub const TAOBAO: Channel = Channel { name: "Taobao", share: 0.3, typical_order: Money::yuan(720) };
pub const KUAISHOU: Channel =
    Channel { name: "Kuaishou", share: 0.2, typical_order: Money::yuan(480) };
pub const CHANNELS: [Channel; 3] = [DOUYIN, TAOBAO, KUAISHOU];

pub struct Region {
    pub name: &'static str,
    pub share: f64,
    pub cities: [&'static str; 3],
}

const EAST: Region =
    Region { name: "East", share: 0.4, cities: ["Shanghai", "Hangzhou", "Nanjing"] };
const SOUTH: Region =
    Region { name: "South", share: 0.28, cities: ["Guangzhou", "Shenzhen", "Nanning"] };
const NORTH: Region =
    Region { name: "North", share: 0.18, cities: ["Beijing", "Tianjin", "Taiyuan"] };
const WEST: Region =
    Region { name: "West", share: 0.14, cities: ["Chengdu", "Chongqing", "Kunming"] };
pub const REGIONS: [Region; 4] = [EAST, SOUTH, NORTH, WEST];
/// How a region's sales divide among its cities.
pub const CITY_SHARES: [f64; 3] = [0.42, 0.33, 0.25];

/// The slices that are large enough for their collapse to outweigh the weekly rhythm.
const DROPPABLE: [(&str, &str); 3] =
    [(DOUYIN.name, EAST.name), (TAOBAO.name, EAST.name), (DOUYIN.name, SOUTH.name)];
const LEFT_AFTER_DROP: f64 = 0.12;

const OPENING_DAILY_SALES: Money = Money::yuan(8_500);
const NOISE: f64 = 0.04;
/// From Monday. The steps are small so that yesterday is a drop whatever weekday it is.
const WEEKDAYS: [f64; 7] = [0.97, 0.95, 0.97, 1.0, 1.02, 1.04, 1.01];
/// At the start of each month: a lull around the Spring Festival, peaks in June and November.
const SEASONS: [f64; 12] = [1.0, 0.88, 0.92, 0.97, 1.02, 1.12, 1.02, 0.96, 0.99, 1.06, 1.2, 1.12];

pub struct Demand<'a> {
    calendar: &'a Calendar,
    dropped_slice: (&'static str, &'static str),
}

impl<'a> Demand<'a> {
    pub fn new(calendar: &'a Calendar, seed: u64) -> Self {
        Self { calendar, dropped_slice: DROPPABLE[(seed % DROPPABLE.len() as u64) as usize] }
    }

    /// The channel and the region whose sales collapse yesterday.
    pub fn dropped_slice(&self) -> (&'static str, &'static str) {
        self.dropped_slice
    }

    /// What a channel sells on an ordinary day like this one.
    pub fn expected(&self, day: Day, channel: &Channel) -> Money {
        let date = self.calendar.date(day);
        let age = 1.0 - f64::from(day.0) / f64::from(Day::OPENING.0);
        let growth = 1.0 + 1.2 * age + age * age;
        let weekday = WEEKDAYS[date.weekday().to_monday_zero_offset() as usize];
        let month = date.month() as usize;
        let through_month = f64::from(date.day() - 1) / f64::from(date.days_in_month());
        let season =
            SEASONS[month - 1] * (1.0 - through_month) + SEASONS[month % 12] * through_month;
        OPENING_DAILY_SALES.scaled(growth * weekday * season * channel.share)
    }

    /// What a channel does sell in a region on this day.
    pub fn actual(&self, rng: &mut Rng, day: Day, channel: &Channel, region: &Region) -> Money {
        let is_dropped = day == Day::YESTERDAY && (channel.name, region.name) == self.dropped_slice;
        let luck = if is_dropped { LEFT_AFTER_DROP } else { rng.jitter(NOISE) };
        self.expected(day, channel).scaled(region.share * luck)
    }
}
