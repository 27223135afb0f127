version: 0.1.1
semantic_model:
  - name: rentals
    description: Bicycle hire
    datasets:
      - name: trips
        source: hire.public.trips
        primary_key: [id]
        ai_context: {synonyms: [journeys]}
        fields:
          - name: started_at
            expression: {dialects: [{dialect: ANSI_SQL, expression: CAST(started_at AS DATE)}]}
            dimension: {is_time: true}
          - name: start_year
            expression: {sql: EXTRACT(YEAR FROM started_at)}
            datatype: Integer
            dimension: {is_time: true}
          - name: status
            expression: {sql: status}
          - name: fare
            expression:
              dialects:
                - {dialect: TABLEAU, expression: "[cents] / 100"}
                - {dialect: ANSI_SQL, expression: trips.cents / 100}
          - name: wait
            expression: {sql: "DATEDIFF(day, started_at, paid_at)"}
          - name: lag
            expression: {sql: paid_at - started_at}
          - name: digest
            expression: {sql: MD5(status)}
        metrics:
          - name: longest_ride
            expression: {sql: MAX(source.minutes)}
      - name: riders
        source: SELECT * FROM hire.public.riders
        primary_key: [id]
        fields:
          - {name: name, expression: {sql: name}}
          - {name: tier, expression: {sql: tier}, ai_context: {synonyms: [plan, 会员等级]}}
      - name: bikes
        source: hire.public.bikes
        unique_keys: [[fleet, number]]
        fields: [{name: colour, expression: {sql: colour}}]
      - name: stations
        source: hire.public.stations
        primary_key: [id]
        fields:
          - {name: name, expression: {sql: name}}
          - {name: district, expression: {sql: district}}
    relationships:
      - {name: rider, from: trips, to: riders, from_columns: [rider_id], to_columns: [id]}
      - {name: bike, from: trips, to: bikes, from_columns: [fleet, bike_number], to_columns: [fleet, number]}
      - {name: start, from: trips, to: stations, from_columns: [origin_station_id], to_columns: [id]}
      - {name: end, from: trips, to: stations, from_columns: [destination_station_id], to_columns: [id]}
    metrics:
      - name: takings
        description: "Fares of finished trips: no voids."
        expression: {sql: "SUM(trips.fare) FILTER (WHERE trips.status = 'done')"}
        ai_context: {synonyms: [income, 收入]}
      - name: gold_fares
        expression: {sql: "SUM(CASE WHEN riders.tier LIKE 'gold%' THEN trips.fare END)"}
      - name: fare_per_member
        expression: {sql: "SUM(trips.fare) / NULLIF(COUNT(DISTINCT riders.id), 0)"}
      - name: ticket
        expression: {sql: "SUM(trips.fare) / COUNT(*)"}
      - name: waiting
        expression: {sql: SUM(trips.wait)}
      - name: double_longest
        expression: {sql: 2 * AGG(trips.longest_ride)}
      - name: typical_fare
        expression: {sql: MEDIAN(trips.fare)}
      - name: lagging
        expression: {sql: SUM(trips.lag)}
      - name: everything
        expression: {sql: COUNT(*)}
      - name: recent
        expression: {sql: SUM(trips.fare)}
        custom_extensions: [{vendor_name: OTHER, data: '{"window": [{"range": "trailing 7 day"}]}'}]
