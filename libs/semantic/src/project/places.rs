//! The other names of places, which are the same in everyone's data.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{FieldId, Project};
use crate::phrase_key::loose_key;

/// Each line is one place. What follows `/` is only ever typed, and never looked for in the data.
const COUNTRIES: &str = "\
    United States|USA|US|U.S.|United States of America|美国/American|America|the States
    United Kingdom|UK|GB|Great Britain|英国/British|Britain
    China|CN|中国/Chinese\nJapan|JP|日本/Japanese\nSouth Korea|KR|韩国/Korean|Korea
    India|印度/Indian\nSingapore|SG|新加坡/Singaporean\nThailand|TH|泰国/Thai
    Vietnam|VN|越南/Vietnamese\nIndonesia|印度尼西亚/Indonesian|印尼\nMalaysia|马来西亚/Malaysian
    Australia|AU|澳大利亚/Australian\nNew Zealand|NZ|新西兰\nCanada|CA|加拿大/Canadian
    Mexico|MX|墨西哥/Mexican\nBrazil|BR|巴西/Brazilian\nArgentina|阿根廷/Argentine|Argentinian
    Chile|智利/Chilean\nColombia|哥伦比亚/Colombian\nVenezuela|委内瑞拉/Venezuelan
    Germany|DE|德国/German\nFrance|FR|法国/French\nItaly|意大利/Italian\nSpain|ES|西班牙/Spanish
    Portugal|PT|葡萄牙/Portuguese\nNetherlands|NL|The Netherlands|荷兰/Dutch|Holland
    Belgium|比利时/Belgian\nSwitzerland|CH|瑞士/Swiss\nAustria|奥地利/Austrian\nIreland|IE|爱尔兰/Irish
    Sweden|SE|瑞典/Swedish\nNorway|挪威/Norwegian\nDenmark|DK|丹麦/Danish\nFinland|FI|芬兰/Finnish
    Poland|PL|波兰/Polish\nCzech Republic|Czechia|捷克/Czech\nHungary|匈牙利/Hungarian\nGreece|希腊/Greek
    Russia|RU|俄罗斯/Russian\nUkraine|乌克兰/Ukrainian\nTurkey|Türkiye|土耳其/Turkish\nIsrael|以色列/Israeli
    United Arab Emirates|UAE|阿联酋/Emirati\nSaudi Arabia|沙特阿拉伯/Saudi|沙特\nEgypt|埃及/Egyptian
    South Africa|ZA|南非/South African\nNigeria|尼日利亚/Nigerian\nKenya|肯尼亚/Kenyan";
const CONTINENTS: &str = "\
    Asia|亚洲/Asian\nEurope|欧洲/European\nAfrica|非洲/African\nOceania|大洋洲
    North America|北美洲|北美/North American\nSouth America|南美洲|南美/South American";
const STATES: &str = "\
    AL/Alabama\nAK/Alaska\nAZ/Arizona\nAR/Arkansas\nCA/California\nCO/Colorado\nCT/Connecticut
    DE/Delaware\nFL/Florida\nGA/Georgia\nHI/Hawaii\nID/Idaho\nIL/Illinois\nIN/Indiana\nIA/Iowa
    KS/Kansas\nKY/Kentucky\nLA/Louisiana\nME/Maine\nMD/Maryland\nMA/Massachusetts\nMI/Michigan
    MN/Minnesota\nMS/Mississippi\nMO/Missouri\nMT/Montana\nNE/Nebraska\nNV/Nevada\nNH/New Hampshire
    NJ/New Jersey\nNM/New Mexico\nNY/New York\nNC/North Carolina\nND/North Dakota\nOH/Ohio
    OK/Oklahoma\nOR/Oregon\nPA/Pennsylvania\nRI/Rhode Island\nSC/South Carolina\nSD/South Dakota
    TN/Tennessee\nTX/Texas\nUT/Utah\nVT/Vermont\nVA/Virginia\nWV/West Virginia\nWI/Wisconsin\nWY/Wyoming";

/// The words in the name of a field that holds such places, and the places.
const KINDS: [(&str, &str); 3] = [
    ("country|nation|国家", COUNTRIES),
    ("continent|region|洲|地区", CONTINENTS),
    ("state", STATES),
];

impl Project {
    /// The other names under which this field may hold the place that is called so.
    pub(crate) fn place_names(&self, loose_key: &str, field: &FieldId) -> Vec<&'static str> {
        let places = PLACES.get(loose_key).into_iter().flatten();
        let holds = |kind: &str| {
            let is_label = self.is_label(field);
            let (field, dataset) = (&self[field], &self[&self[field].dataset]);
            let names = field.naming.all().chain(dataset.naming.all().filter(|_| is_label));
            let names: Vec<_> = names.map(|name| self::loose_key(&name).replace(' ', "")).collect();
            kind.split('|')
                .any(|word| names.iter().any(|name| name.ends_with(word) || name.starts_with(word)))
        };
        places.filter(|(kind, _)| holds(kind)).flat_map(|(_, stored)| stored.split('|')).collect()
    }
}

static PLACES: LazyLock<HashMap<String, Vec<(&str, &str)>>> = LazyLock::new(|| {
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    for (kind, list) in KINDS {
        for place in list.lines().map(str::trim) {
            let stored = place.split('/').next().unwrap_or(place);
            // Two letters are too often a word, or another place's code.
            let typed =
                place.split(['|', '/']).filter(|it| it.len() > 2 || ["US", "UK"].contains(it));
            typed.for_each(|name| places.entry(loose_key(name)).or_default().push((kind, stored)));
        }
    }
    places
});
