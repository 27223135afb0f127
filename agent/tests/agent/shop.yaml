sources:
  shop: sqlite:data.sqlite
datasets:
  regions:
    names: [region, 大区]
    key: id
    label: name
    fields:
      id: {role: id}
      name: {values: {Coast: [沿海], Hills: [山区]}}
  goals:
    key: id
    fields: {id: {role: id}, region_id: {role: id}, amount: {role: measure}}
  staff:
    names: [seller, 销售员]
    key: id
    label: name
    fields: {id: {role: id}, name: , lead_id: {role: id}}
  leads:
    table: staff
    names: [team lead]
    key: id
    label: name
    fields: {id: {role: id}, name: }
  customers:
    names: [customer, client, 客户]
    key: id
    label: name
    time: joined
    where: "is_test = 0"
    fields:
      id: {role: id}
      region_id: {role: id}
      is_test: {role: id}
      name:
      state:
      phone: {names: [电话]}
      joined: {role: time}
  products:
    names: [product, 商品]
    key: id
    label: name
    fields:
      id: {role: id}
      name:
      category: {names: [品类], values: {Drinks: [beverages, 饮料], Snacks: [零食]}}
      price: {role: measure, names: [单价]}
      minutes: {role: measure, names: [length, 时长]}
      availability: {expr: "CASE WHEN retired = 1 THEN 'retired' ELSE 'stocked' END"}
  tags:
    names: [tag]
    key: id
    label: name
    fields: {id: {role: id}, name: }
  product_tags:
    key: [product_id, tag_id]
    fields: {product_id: {role: id}, tag_id: {role: id}}
  orders:
    names: [order, 订单]
    key: id
    time: ordered_at
    fields:
      id: {role: id}
      customer_id: {role: id}
      staff_id: {role: id}
      channel: {names: [渠道], values: {web: [online, 线上]}}
      status: {values: {paid: [已支付]}}
      ship_state:
      ordered_at: {role: time}
      shipped_at: {role: time, names: [ship date, 发货日期]}
      postage: {role: measure, names: [邮费]}
  lines:
    names: [order line]
    key: id
    fields:
      id: {role: id}
      order_id: {role: id}
      product_id: {role: id}
      quantity: {role: measure}
      amount: {role: measure}
joins:
  - {from: goals.region_id, to: regions.id}
  - {from: staff.lead_id, to: leads.id}
  - {from: customers.region_id, to: regions.id}
  - {from: orders.customer_id, to: customers.id}
  - {from: orders.staff_id, to: staff.id}
  - {from: lines.order_id, to: orders.id}
  - {from: lines.product_id, to: products.id}
  - {from: product_tags.product_id, to: products.id}
  - {from: product_tags.tag_id, to: tags.id}
metrics:
  sales: {expr: SUM(lines.amount), names: [income, 销售额], format: amount}
  paid_sales: {expr: sales, where: "orders.status = 'paid'", names: [income], format: amount}
  units: {expr: SUM(lines.quantity), names: [销量], format: integer}
  order_count: {expr: COUNT(orders.id), names: [orders, 订单数], format: integer}
  buyers: {expr: COUNT(DISTINCT orders.customer_id), format: integer}
  total_postage: {expr: SUM(orders.postage), names: [postage, 邮费], format: amount}
  basket: {expr: sales / order_count, names: [客单价], format: amount}
  units_an_order: {expr: units / order_count}
  paid_rate: {expr: paid_sales / sales, format: percent}
  target: {expr: SUM(goals.amount), format: amount}
  attainment: {expr: sales / target, format: percent}
filters:
  costly_orders: {names: [高邮费订单], where: "orders.postage >= 5"}
roles:
  everything: {}
  regional: {rows: {regions: "name = :region"}}
users:
  auditor: {role: everything}
  coast: {role: regional, attributes: {region: Coast}}
