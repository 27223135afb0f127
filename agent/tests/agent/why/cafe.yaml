sources: {cafe: "sqlite:data.sqlite"}
timezone: UTC
datasets:
  tills:
    table: tills
    time: at
    fields:
      at: {role: time}
      shop_id: {role: id}
      drink: {names: [饮品]}
      pay: {names: [payment, 支付方式]}
      month_name: {}
      guest: {role: id}
      takings: {role: measure}
      cups: {role: measure}
      visits: {role: measure}
      wait: {role: measure}
  shops:
    table: shops
    key: [shop_id]
    label: shop_name
    fields:
      shop_id: {role: id}
      shop_name: {}
      town: {names: [城镇], values: {Ayr: [艾尔]}}
joins:
  - {from: tills.shop_id, to: shops.shop_id}
metrics:
  sales: {expr: SUM(tills.takings), names: [销售额], format: amount, factors: [cups_sold, price]}
  cups_sold: {expr: SUM(tills.cups)}
  price: {expr: sales / cups_sold}
  uptake: {expr: cups_sold / SUM(tills.visits), format: percent}
  guests: {expr: COUNT(DISTINCT tills.guest)}
  mean_wait: {expr: AVG(tills.wait)}
  longest_wait: {expr: MAX(tills.wait)}
  float: {expr: SUM(tills.takings), balance: true}
roles:
  local: {rows: {shops: "town = :town"}}
  blind: {columns: {tills.drink: hide, tills.pay: mask}}
  narrow: {metrics: [sales]}
users:
  bath: {role: local, attributes: {town: Bath}}
  blind: {role: blind}
  narrow: {role: narrow}
