//! General English and Chinese, as it turns up in the names of tables and columns.

/// Only those with one usual meaning.
pub const ABBREVIATIONS: &str = "\
    abbr|abbrev=abbreviation, acct=account, addr=address, amt=amount, avg=average, bal=balance, \
    ccy=currency, cd=code, cnt=count, crtd=created, ctry|cntry=country, cust=customer, \
    dept=department, desc|descr=description, dest|dst=destination, dob=date of birth, dt=date, \
    emp=employee, fname=first name, freq=frequency, grp=group, hrs=hours, img=image, \
    indep=independence, info=information, lang=language, lat=latitude, lname=last name, lng|lon=longitude, \
    loc=location, lvl=level, max=maximum, mfr=manufacturer, mgr=manager, msg=message, nm=name, \
    no|nbr|nr|num=number, org=organization, pct|perc=percent, pmt=payment, prev=previous, \
    prod=product, qtr=quarter, qty=quantity, sal=salary, seq=sequence, src=source, tel=telephone, \
    tot=total, ts=timestamp, tx|txn|trx=transaction, usr=user, wt=weight, yr=year, yrs=years";

/// The spellings that end a name, and the unit that they stand for.
pub const UNITS: &[(&str, &str)] = &[
    ("ms|millis|milliseconds|毫秒", "milliseconds"),
    ("sec|secs|seconds|秒", "seconds"),
    ("min|mins|minutes|分钟", "minutes"),
    ("hours|小时", "hours"),
    ("days", "days"),
    ("kg|kgs|kilograms|千克|公斤", "kg"),
    ("grams", "g"),
    ("lb|lbs", "lb"),
    ("tonnes|吨", "t"),
    ("mm", "mm"),
    ("cm|厘米", "cm"),
    ("km|公里", "km"),
    ("meters|metres", "m"),
    ("miles", "miles"),
    ("ft|feet", "ft"),
    ("sqft", "sq ft"),
    ("sqm|平方米", "m²"),
    ("liters|litres", "l"),
    ("kwh", "kWh"),
    ("bytes", "bytes"),
    ("kb", "KB"),
    ("mb", "MB"),
    ("gb", "GB"),
    ("percent", "%"),
    ("usd|dollars|美元", "USD"),
    ("eur|euros", "EUR"),
    ("gbp", "GBP"),
    ("cny|rmb", "CNY"),
    ("cents", "cents"),
    ("thousands", "thousand"),
    ("millions", "million"),
    ("亿元", "亿元"),
    ("万元", "万元"),
    ("元", "元"),
];

/// Whole names that mean the same in any database.
pub const SYNONYMS: &[&str] = &[
    "first name|given name",
    "last name|surname|family name",
    "sex|gender",
    "email|email address",
    "phone|phone number|telephone",
    "zip|zip code|postal code|postcode",
    "customer|client",
    "supplier|vendor",
    "organization|organisation",
    "color|colour",
    "country|nation",
    "film|movie",
    "enrollment|enrolment",
    "center|centre",
    "nationality|citizenship",
    "销售额|销售金额",
    "地区|区域",
    "产品|商品",
    "客户|顾客",
];

/// Last words that people say alone, as "price" for a unit price.
pub const HEADS: &str = "address|area|category|channel|city|color|company|country|email|height|\
    language|method|phone|price|rank|rating|region|score|size|state|status|street|weight|zip";

pub const ROLE_SYNONYMS: &[&str] = &[
    "from|source|origin|departure",
    "to|destination|target|arrival",
    "manager|supervisor|boss",
    "receiver|recipient",
];

/// The nouns of an event, and the word for its having happened.
pub const EVENTS: &[(&str, &str)] = &[
    ("birth", "born"),
    ("creation|create", "created"),
    ("update", "updated"),
    ("start", "started"),
    ("end", "ended"),
    ("open|opening", "opened"),
    ("close|closing", "closed"),
    ("hire|hiring", "hired"),
    ("join", "joined"),
    ("signup|sign up", "signed up"),
    ("registration", "registered"),
    ("ship|shipping", "shipped"),
    ("delivery", "delivered"),
    ("return", "returned"),
    ("release", "released"),
    ("publication|publish", "published"),
    ("cancellation|cancel", "cancelled"),
    ("completion", "completed"),
    ("approval", "approved"),
    ("admission", "admitted"),
    ("arrival", "arrived"),
    ("departure", "departed"),
];

/// The pieces that run-together names are cut into, and whole words that must not be cut.
pub const COMMON_WORDS: &str = "\
    account active actual address age agent amount annual app area arrival article asset author \
    average balance bank base batch bill billing birth birthday body bonus book booking box branch \
    brand budget building business buy buyer by call campaign capacity car card care cart case cash \
    category center change channel charge check child city claim class client close club code color \
    comment company contact content contract cost count country county course cover created credit \
    currency current customer daily data database date day deadline deal delivery department \
    description detail device discount distance district document driver due duration email employee \
    end entry event expense family fax fee feedback field file first flag food form free full game \
    gender given grade gross group guest head headcount height high hire history holiday home \
    hometown hour house id income index invoice is issue item job key keyword label language last \
    late lead length level life limit line link list local location log login long low mail main \
    manager margin market member message method middle model modified month monthly name net network \
    new nickname note notice number of office old open order origin overtime owner page paid parent \
    part password patient pay payment payroll period person phone place plan platform player point \
    policy port post postal postcode price product profit program project purchase quantity quarter \
    rank rate rating reason record refund region release rent report request result return revenue \
    review role room route salary sale salesperson schedule school score season seat sell seller \
    service session ship shipping shop short site size sold source speed staff start state station \
    status stock store street student subject subtotal supplier surname tag target task tax team \
    term test text ticket time timestamp title total town trade transaction trip type unit update \
    updated url user valid value vendor view visit volume warehouse web website week weekday weekend \
    weekly weight width word work year zip zone";
