# top
sources: {shop: 'sqlite:data.sqlite'}   # one line

datasets:
    orders:   # after a key
        names: &words [order, "订单"]
        description: |
            First line.

            # no comment
        # between
        fields: &fields
            id: {role: id}
            town:
            code: {values: {007: [agent], no: [Norway], 1.10: [version]}, names: *words}
            "quoted key": {unit: , role: measure}
    returns:
        <<: &base {key: id, time: day}
        time: returned   # overrides
        fields: *fields
    visits:
        <<: *base
        description: >-
            folded
            text
        fields: {
            id: {role: id},   # inside braces
            day: ,
            spend: {role: measure}
        }
joins:
- {from: returns.id, to: orders.id}   # first
-   from: visits.id
    to: [orders.id]

metrics:   # none yet
filters: {}
models:
  m: {price: {input: 0.50, output: 1e3}, stream: false}
# bottom
