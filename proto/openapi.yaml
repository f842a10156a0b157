openapi: 3.1.0
info:
  title: tourd
  version: 0.1.0
  description: Shortest tours through points, places, or a matrix of costs.
servers:
  - url: http://localhost:8080
security:
  - {}
  - apiKey: []

paths:
  /solve:
    post:
      operationId: solve
      summary: One problem in, one tour out
      description: >-
        The body is JSON, unless its Content-Type is that of a file. Accept may ask for a file in
        reply. A parameter sets the Problem's field of the same name, and wins over the body's.
      parameters:
        - {$ref: '#/components/parameters/RequestId'}
        - name: method
          in: query
          schema: {type: string, enum: [hybrid, neural, search]}
        - name: effort
          in: query
          schema: {type: string, enum: [fast, standard, best]}
        - name: time_limit_ms
          in: query
          schema: {type: number, exclusiveMinimum: 0}
        - name: seed
          in: query
          schema: {type: integer, format: uint64, minimum: 0, maximum: 18446744073709551615}
        - name: bound
          in: query
          schema: {type: boolean}
        - name: metric
          in: query
          schema: {type: string, enum: [euclidean, manhattan, chebyshev, great_circle]}
        - name: start
          in: query
          schema: {type: integer, minimum: 0}
        - name: end
          in: query
          schema: {type: integer, minimum: 0}
        - name: start_id
          in: query
          schema: {type: string}
        - name: end_id
          in: query
          schema: {type: string}
        - name: closed
          in: query
          schema: {type: boolean}
        - name: neural.augmentations
          in: query
          schema: {type: integer, minimum: 1, maximum: 8}
        - name: neural.starts
          in: query
          schema: {type: integer, minimum: 1, maximum: 2147483647}
        - name: neural.decode
          in: query
          schema: {type: string, enum: [greedy, sample, beam]}
        - name: neural.width
          in: query
          schema: {type: integer, minimum: 1, maximum: 1024}
        - name: neural.polish
          in: query
          schema: {type: string, enum: [none, two_opt]}
        - name: lat
          in: query
          description: The column of latitudes, by its name or its number from 1.
          schema: {type: string}
        - name: lon
          in: query
          description: The column of longitudes.
          schema: {type: string}
        - name: x
          in: query
          description: The column of x, on a plane.
          schema: {type: string}
        - name: y
          in: query
          description: The column of y.
          schema: {type: string}
        - name: id
          in: query
          description: The column or property of ids.
          schema: {type: string}
        - name: delimiter
          in: query
          description: Of a CSV file.
          schema: {type: string, enum: [comma, semicolon, tab, pipe, space]}
        - name: decimal
          in: query
          description: The decimal mark in a table.
          schema: {type: string, enum: [point, comma]}
        - name: encoding
          in: query
          description: Of a file that is not UTF-8, such as windows-1252.
          schema: {type: string}
        - name: also
          in: query
          description: Formats for the answer's files, such as csv,svg. The reply must be JSON.
          schema:
            type: string
            pattern: '^(json|csv|geojson|tsplib|svg)(,(json|csv|geojson|tsplib|svg))*$'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Problem'}
            example: {"coordinates": [[0, 0], [3, 4], [3, 0], [0, 4]]}
          text/csv:
            schema: {type: string, format: binary}
          application/geo+json:
            schema: {$ref: '#/components/schemas/GeoJson'}
          text/x-tsplib:
            schema: {type: string, format: binary}
      responses:
        '200':
          description: A tour. Only a file comes with the Tour headers.
          headers:
            X-Request-Id: {$ref: '#/components/headers/RequestId'}
            Tour-Length:
              schema: {type: number, minimum: 0}
            Tour-Lower-Bound:
              description: With bound.
              schema: {type: number, minimum: 0}
            Tour-Metric:
              schema: {type: string}
            Tour-Method:
              schema: {type: string, enum: [hybrid, neural, search]}
            Tour-Stopped:
              schema: {type: string, enum: [done, time_limit]}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Answer'}
            text/csv:
              schema: {type: string}
            application/geo+json:
              schema: {$ref: '#/components/schemas/GeoJson'}
            text/x-tsplib:
              schema: {type: string}
            image/svg+xml:
              schema: {type: string}
        '400': {$ref: '#/components/responses/Invalid'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/CrossOrigin'}
        '413': {$ref: '#/components/responses/PastLimit'}
        '422': {$ref: '#/components/responses/Infeasible'}
        '500': {$ref: '#/components/responses/Internal'}
        '503': {$ref: '#/components/responses/Unavailable'}
  /solve/batch:
    post:
      operationId: solveBatch
      summary: Many problems in, their results out in the same order
      description: >-
        A bad problem gets an error in its place, and the others are solved. Problems are taken up as
        there is room, and each one's time limit runs from then.
      parameters:
        - {$ref: '#/components/parameters/RequestId'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Batch'}
      responses:
        '200':
          description: A result for each problem
          headers:
            X-Request-Id: {$ref: '#/components/headers/RequestId'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Results'}
        '400': {$ref: '#/components/responses/Invalid'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/CrossOrigin'}
        '406': {$ref: '#/components/responses/OnlyJson'}
        '413': {$ref: '#/components/responses/PastLimit'}
        '415': {$ref: '#/components/responses/OnlyJson'}
        '503': {$ref: '#/components/responses/Unavailable'}
  /health:
    get:
      operationId: health
      summary: The same as /health/ready
      security: []
      responses:
        '200': {$ref: '#/components/responses/Ready'}
        '503': {$ref: '#/components/responses/Unavailable'}
  /health/ready:
    get:
      operationId: ready
      summary: Whether the device is healthy and the server is not stopping
      description: A full queue does not change it.
      security: []
      responses:
        '200': {$ref: '#/components/responses/Ready'}
        '503': {$ref: '#/components/responses/Unavailable'}
  /health/live:
    get:
      operationId: live
      summary: Whether the process can go on without a restart
      security: []
      responses:
        '200':
          description: It can
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Liveness'}
        '503': {$ref: '#/components/responses/Unavailable'}
  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      responses:
        '200':
          description: Prometheus's text format
          content:
            text/plain:
              schema: {type: string}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '503': {$ref: '#/components/responses/Unavailable'}
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This contract
      responses:
        '200':
          description: An OpenAPI document
          content:
            application/yaml: {}
        '401': {$ref: '#/components/responses/Unauthorized'}
  /:
    get:
      operationId: page
      summary: A page for trying the daemon in a browser
      security: []
      responses:
        '200':
          description: The page
          content:
            text/html:
              schema: {type: string}

components:
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
      description: Needed only if the server was started with --api-key-file.

  parameters:
    RequestId:
      name: X-Request-Id
      in: header
      description: >-
        For the log and the reply. One that is not up to 128 letters, digits and -_.:/+=@; is
        replaced.
      schema: {type: string}

  headers:
    RequestId:
      description: The request's id in the log. Every reply has it.
      required: true
      schema: {type: string}

  responses:
    Ready:
      description: It is ready for work
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Readiness'}
    Invalid:
      description: The input is malformed or invalid
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Error'}
    Unauthorized:
      description: The API key is missing or wrong
      headers:
        WWW-Authenticate:
          required: true
          schema: {type: string}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Error'}
    CrossOrigin:
      description: A browser sent it for a page that may not use the daemon
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Error'}
    OnlyJson:
      description: A batch and its reply are JSON, and not files
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Error'}
    PastLimit:
      description: The input is past a limit. The detail gives it, and the flag that raises it
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Error'}
    Infeasible:
      description: No tour avoids the forbidden legs. The detail says whether that is proven
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Error'}
    Internal:
      description: A bug in tourd
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Error'}
    Unavailable:
      description: >-
        The queue, the memory or the connections are full, the time limit passed before there was any
        tour, the server is stopping, an allocation failed, or the device has failed
      headers:
        Retry-After:
          description: In seconds
          required: true
          schema: {type: integer}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Error'}

  schemas:
    Problem:
      description: It has exactly one of coordinates, locations and matrix.
      type: object
      additionalProperties: false
      if:
        oneOf:
          - {required: [coordinates]}
          - {required: [locations]}
          - {required: [matrix]}
      else: false
      properties:
        coordinates:
          description: Points [x, y] on a plane, or [lon, lat] with the metric great_circle.
          type: array
          minItems: 1
          items:
            type: array
            minItems: 2
            maxItems: 2
            items: {type: number, minimum: -1.0e+100, maximum: 1.0e+100}
        locations:
          description: Places, measured in metres on a sphere of radius 6,371,008.8 m.
          type: array
          minItems: 1
          items: {$ref: '#/components/schemas/Location'}
        matrix:
          description: >-
            Square; matrix[i][j] is the cost from i to j, from 0 to 1e100, and null forbids that leg.
            The diagonal is ignored.
          type: array
          minItems: 1
          items:
            type: array
            minItems: 1
            items: {type: [number, 'null']}
        metric:
          description: For coordinates, where the default is euclidean.
          type: string
          enum: [euclidean, manhattan, chebyshev, great_circle]
        ids:
          description: One for each stop, unless the locations have their own.
          type: array
          items: {$ref: '#/components/schemas/Id'}
        start:
          description: The first stop. A round trip's default is 0, and a path's is any.
          type: integer
          minimum: 0
        end:
          description: The last stop; on a round trip, the last before the return.
          type: integer
          minimum: 0
        start_id:
          description: In place of start, the id of exactly one stop.
          $ref: '#/components/schemas/Id'
        end_id:
          description: In place of end, the id of exactly one stop.
          $ref: '#/components/schemas/Id'
        closed:
          description: >-
            Whether the tour returns to its start. By default it does, unless the end is another stop.
          type: boolean
        method:
          description: The network's rollouts and then search, the rollouts alone, or search alone.
          type: string
          enum: [hybrid, neural, search]
          default: hybrid
        effort:
          description: The first two are amounts of work. The last goes on until it has converged.
          type: string
          enum: [fast, standard, best]
          default: standard
        time_limit_ms:
          description: >-
            From arrival to reply; the best tour so far is then returned. The default is 30,000, or
            --max-time-limit-ms if that is lower.
          type: number
          exclusiveMinimum: 0
        seed:
          type: integer
          format: uint64
          minimum: 0
          maximum: 18446744073709551615
          default: 0
        initial_tour:
          description: Each stop once. The answer is never longer than this tour.
          type: array
          items: {type: integer, minimum: 0}
        bound:
          description: Whether to prove a lower bound on the optimum.
          type: boolean
          default: false
        neural: {$ref: '#/components/schemas/Neural'}
    Location:
      type: object
      additionalProperties: false
      required: [lat, lon]
      properties:
        lat: {type: number, minimum: -90, maximum: 90}
        lon: {type: number, minimum: -180, maximum: 180}
        id: {$ref: '#/components/schemas/Id'}
    Id:
      type: [string, number]
    Neural:
      description: The rollouts. The defaults are 8 views and every start; hybrid may use fewer.
      type: object
      additionalProperties: false
      properties:
        augmentations: {type: integer, minimum: 1, maximum: 8}
        starts: {type: integer, minimum: 1, maximum: 2147483647}
        decode:
          description: How the next stop is chosen. The default is greedy.
          type: string
          enum: [greedy, sample, beam]
        width:
          description: With sample or beam, the tours from each start. The default is 16.
          type: integer
          minimum: 1
          maximum: 1024
        polish:
          description: What improves each of the network's tours. The default is none.
          type: string
          enum: [none, two_opt]
    GeoJson:
      description: Points in, as in RFC 7946; the points in order and the route's line out.
      type: object
      additionalProperties: true
    Answer:
      type: object
      required: [tour, length, metric, method, backend, stopped, batch_size, timing_ms]
      properties:
        tour:
          description: Each stop's index once, from the start.
          type: array
          items: {type: integer, minimum: 0}
        ids:
          description: In visiting order, as they were written; null for a location without one.
          type: array
          items: {type: [string, number, 'null']}
        length:
          description: With the return leg, if the tour is closed.
          type: number
          minimum: 0
        initial_length:
          description: Of initial_tour; null if that takes a forbidden leg.
          type: [number, 'null']
          minimum: 0
        lower_bound:
          description: With bound. No tour is shorter.
          type: number
          minimum: 0
        gap_bound:
          description: With bound, length / lower_bound - 1; null if only the bound is 0.
          type: [number, 'null']
          minimum: 0
        metric:
          description: >-
            That of the request; great_circle for locations, matrix for a matrix, and for a TSPLIB
            file its own type of distance, such as EUC_2D.
          type: string
        method:
          description: The one that was used. Where the network does not apply, hybrid is search.
          type: string
          enum: [hybrid, neural, search]
        backend:
          type: string
          enum: [cpu, cuda]
        rollouts: {$ref: '#/components/schemas/Rollouts'}
        stopped:
          type: string
          enum: [done, time_limit]
        batch_size:
          description: The problems in the largest batch of rollouts that it was in; 1 with none.
          type: integer
          minimum: 1
        timing_ms: {$ref: '#/components/schemas/Timing'}
        files:
          description: With also, the text of each named format that the problem can be written in.
          type: object
          additionalProperties: {type: string}
    Rollouts:
      description: The views and starts that were used, if any.
      type: object
      required: [augmentations, starts]
      properties:
        augmentations: {type: integer, minimum: 1, maximum: 8}
        starts: {type: integer, minimum: 1}
        width:
          description: With sample or beam.
          type: integer
          minimum: 1
    Timing:
      type: object
      required: [queue, rollout, search, total]
      properties:
        queue: {type: number, minimum: 0}
        rollout: {type: number, minimum: 0}
        search: {type: number, minimum: 0}
        total: {type: number, minimum: 0}
    Batch:
      type: object
      additionalProperties: false
      required: [problems]
      properties:
        problems:
          type: array
          items: {$ref: '#/components/schemas/Problem'}
    Results:
      type: object
      required: [results]
      properties:
        results:
          type: array
          items:
            oneOf:
              - {$ref: '#/components/schemas/Answer'}
              - {$ref: '#/components/schemas/Unsolved'}
    Unsolved:
      type: object
      required: [error]
      properties:
        error: {$ref: '#/components/schemas/Error'}
    Error:
      description: Problem details, as in RFC 9457.
      type: object
      required: [status, title, code, detail]
      properties:
        status: {type: integer}
        title: {type: string}
        code:
          type: string
          enum:
            - invalid_request
            - unauthorized
            - cross_origin
            - not_found
            - method_not_allowed
            - not_acceptable
            - limit_exceeded
            - unsupported_media_type
            - infeasible
            - internal_error
            - device_failed
            - out_of_memory
            - time_limit
            - queue_full
            - memory_full
            - connections_full
            - stopping
        detail:
          description: Names the stop or field, and what is wrong with it.
          type: string
        pointer:
          description: A JSON pointer into the request's body.
          type: string
    Liveness:
      type: object
      required: [status]
      properties:
        status: {type: string, enum: [live]}
    Readiness:
      type: object
      required: [status, version, backend, device, model, threads, limits]
      properties:
        status: {type: string, enum: [ready]}
        version: {type: string}
        backend: {type: string, enum: [cpu, cuda]}
        device: {type: string}
        model:
          description: A fingerprint of the weights.
          type: string
        threads: {type: integer, minimum: 1}
        limits: {$ref: '#/components/schemas/Limits'}
    Limits:
      type: object
      required:
        - max_queue
        - max_body
        - max_stops
        - max_problems
        - max_time_limit_ms
        - max_connections
        - max_memory_mib
      properties:
        max_queue: {type: integer}
        max_body: {type: integer}
        max_stops: {type: integer}
        max_problems: {type: integer}
        max_time_limit_ms: {type: integer}
        max_connections: {type: integer}
        max_memory_mib: {type: integer}
