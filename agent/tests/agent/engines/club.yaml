sources: {db: 'ADDRESS'}
timezone: Europe/Oslo
fiscal_year: {first_month: February}
datasets:
  members:
    names: [member]
    key: [id]
    label: name
    fields:
      id: {role: id}
      name: {expr: "firstname || ' ' || COALESCE(LASTNAME, '?')"}
      first_name: {column: FirstName}
      town: {}
      level: {role: measure}
      code: {}
      active: {}
      born: {role: time}
      badge: {expr: "UPPER(SUBSTR(LastName, -2)) || level || '\\'"}
      standing: {expr: "CASE WHEN active THEN 'in' WHEN NOT active THEN 'out' ELSE 0 END"}
      age: {expr: "DATE_DIFF('year', born, '2024-02-29')", role: measure}
  visits:
    table: Visits
    names: [visit]
    key: [id]
    time: at
    fields:
      id: {role: id}
      member_id: {role: id}
      room: {}
      minutes: {role: measure}
      fee: {role: measure}
      tip: {role: measure}
      at: {role: time}
      paid_at: {role: time, names: [payment date]}
      halves: {expr: minutes / 2, role: measure}
      speed: {expr: 14 / minutes, role: measure}
      cents: {expr: ROUND(tip * 10) + CAST(tip AS INTEGER) % 2, role: measure}
  towns:
    sql: SELECT name, country FROM "Towns" WHERE country <> 'a\'
    key: [name]
    fields: {name: {role: id}, country: {}}
  imports:
    names: [import]
    key: [id]
    fields:
      id: {role: id}
      day_number: {role: time}
      day_text: {role: time}
      unix: {role: time}
      zoned: {role: time}
      typed: {expr: "PARSE_DATE(typed, 'DD.MM.YYYY')", role: time}
      amount: {role: measure}
      gap: {expr: "DATE_DIFF('hour', day_number, zoned)", role: measure}
  receipts:
    table: '销售 "明细`'
    fields: {流水: {column: 金额(元), role: measure}, 门店: {column: select}}
joins:
  - {from: visits.member_id, to: members.id}
  - {from: members.town, to: towns.name}
metrics:
  fees: {expr: SUM(visits.fee)}
  tips: {expr: SUM(visits.tip)}
  specks: {expr: SUM(visits.tip * 1e-20)}
  load: {expr: SUM(visits.minutes * visits.member_id)}
  hundreds: {expr: SUM(visits.fee / 100)}
  rooms_used: {expr: COUNT(DISTINCT visits.room)}
  gym_visits: {expr: COUNT(visits.id), where: "visits.room = 'gym'"}
  payments: {expr: COUNT(visits.id), time: visits.paid_at}
  regulars: {expr: SUM(members.active), where: "members.active = 1 OR members.active IS NULL"}
  earliest_name: {expr: MIN(members.town)}
  numbered: {expr: COUNT(imports.id), time: imports.day_number}
  written: {expr: COUNT(imports.id), time: imports.day_text}
  stamped: {expr: COUNT(imports.id), time: imports.unix}
  shifted: {expr: COUNT(imports.id), time: imports.zoned}
  parsed: {expr: COUNT(imports.id), time: imports.typed}
filters:
  northern: {where: "members.town LIKE 'OS%'"}
roles:
  junior: {rows: {members: "level <= :level"}}
  local: {explore: true, rows: {members: "town = :town"}, columns: {members.first_name: mask}}
  coded: {rows: {members: "code = :code"}}
  own: {rows: {members: "id = :id"}}
  young: {rows: {members: "born >= :day AND active = :active"}}
users:
  junior: {role: junior, attributes: {level: '9'}}
  local: {role: local, attributes: {town: Oslo}}
  agent: {role: coded, attributes: {code: '007'}}
  slash: {role: coded, attributes: {code: 'a\b'}}
  sly: {role: local, attributes: {town: "x\\' OR 1 = 1 -- "}}
  second: {role: own, attributes: {id: '2'}}
  nobody: {role: own, attributes: {id: 2nd}}
  young: {role: young, attributes: {day: '1990-03-15', active: '1'}}
