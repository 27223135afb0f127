sources: {db: 'sqlite:data.sqlite', bank: 'sqlite:bank.sqlite'}
datasets:
  clients:
    source: db
    key: [id]
    label: name
    fields: {id: {role: id}, name: {}, region: {values: {North: [北区]}}}
  invoices:
    source: db
    names: [发票]
    key: [invoice_no]
    time: issued
    fields:
      invoice_no: {role: id, names: [发票号]}
      client_id: {role: id}
      issued: {role: time}
      due: {role: time}
      net: {role: measure}
      tax: {role: measure}
      amount: {role: measure, names: [金额]}
      status: {}
  parts:
    source: db
    key: [id]
    fields: {id: {role: id}, invoice_no: {role: id}, price: {role: measure}}
  statement:
    source: bank
    names: [bank statement, bank, 银行流水]
    key: [line_id]
    time: paid
    fields:
      line_id: {role: id}
      invoice_no: {role: id, names: [reference, 发票号]}
      paid: {role: time}
      amount: {role: measure, names: [credit, 金额]}
      memo: {}
joins:
  - {from: invoices.client_id, to: clients.id}
  - {from: parts.invoice_no, to: invoices.invoice_no}
roles:
  northern: {rows: {clients: "region = 'North'"}}
  clerk: {columns: {statement.amount: mask, invoices.tax: hide}}
  cashier: {rows: {statement: "memo <> 'c'"}, datasets: [invoices, statement]}
users: {nora: {role: northern}, cleo: {role: clerk}, cass: {role: cashier}}
reconciliations:
  miscalculated_invoice: {dataset: invoices, rule: amount = net + tax, where: "status <> 'void'", names: [发票算错]}
  long_term: {dataset: invoices, rule: "DATE_DIFF('day', issued, due) <= 30"}
  wrong_parts: {rule: invoices.net = SUM(parts.price), by: invoices}
  overpaid: {rule: SUM(statement.amount) <= invoices.amount, by: invoices, tolerance: 1}
