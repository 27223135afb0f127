sources: {line: 'sqlite:ferries.sqlite'}
datasets:
  vessels:
    table: Vessel
    names: [vessel, ship, 船]
    key: [vessel_id]
    label: title
    fields:
      vessel_id: {column: Id, role: id}
      title: {column: Title}
  crossings:
    table: Crossing
    names: [crossing, 航班]
    key: [crossing_id]
    time: sailed_at
    fields:
      crossing_id: {column: Id, role: id}
      vessel_id: {column: VesselId, role: id}
      route: {column: Route, names: [航线]}
      sailed_at: {column: Sailed, role: time}
      listed_on: {column: Listed, role: time}
      fuel: {column: Fuel, role: measure}
      length: {column: Minutes, role: measure}
      taken: {column: Taken, role: measure}
      seats: {column: Seats, role: measure}
  tickets:
    table: Ticket
    key: [ticket_id]
    where: "void = 0"
    fields:
      ticket_id: {column: Id, role: id}
      crossing_id: {column: CrossingId, role: id}
      void: {column: Void, role: id}
      class: {column: Class, values: {First: [premium, 头等舱]}}
      fare: {column: Fare, role: measure}
joins:
  - {from: tickets.crossing_id, to: crossings.crossing_id}
  - {from: crossings.vessel_id, to: vessels.vessel_id}
metrics:
  fares: {expr: SUM(tickets.fare), format: amount, names: [fare income, 票款]}
  tickets_sold: {expr: COUNT(tickets.ticket_id), names: [售票数]}
  fuel_burned: {expr: SUM(crossings.fuel), range: [0, 1000000], names: [diesel, 油耗]}
  time_at_sea: {expr: SUM(crossings.length), names: [sailing time]}
  occupancy: {expr: SUM(crossings.taken) / SUM(crossings.seats), format: percent, names: [上座率]}
roles:
  agent: {}
users:
  kiosk: {role: agent}
