sources: {db: 'sqlite:data.sqlite'}
timezone: UTC
datasets:
  visits: {time: day, fields: {day: {role: time}, town: {}, spend: {role: measure}}}
metrics:
  takings: {expr: SUM(visits.spend), names: [income], format: amount}
  tips: {expr: takings / 10, names: [income], format: amount}
  largest: {expr: MAX(visits.spend)}
roles:
  local: {rows: {visits: 'town = :town'}}
users:
  keeper: {role: local, attributes: {town: Oldtown}}
