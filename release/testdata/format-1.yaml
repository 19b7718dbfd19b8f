- data:
    data: H4sIAAAAAAAE/7SUz27cNhCHX4WYSy8SKkqUVlRPTdwCm9oxkhY+OAmKETlUZUukQFLrGobfvaDWf+Ik7aFor8tZcX78vpk7MM7PGKHjGXg6jGF0NkD34Q7sOvfkIR3EcSbooCzKJudlXhW/FXVXy64Sl5DBGlIZoJ5HCxm4NSq31eMBxwn7iSAD5VYbA3R3oDxhJA1deZ/BjHY0FOJ2oseBQoQOiDQ1ve5r3ZDESmle9aVsRElCmZpayOBA/rFVKMsGPt3fZ889l9m/7dngOJFODeMaUugTWiZ3O5ONbHCTJvv9DfUd29sDTqPezzjQW5ypYwVzhnFm6YZ5WqZRYWDoiT29wg9MORtxtOQZLgtTaK2LLET0sWM/bxez6NLZdMs0GVynyMZ0A4s4sI+wf3vx4+n+5CN0TLl10va7yBb0gR6qLM70smw8tsk8GfJkFbEj7y716MIYnb89/m1eQ2Q9scndkFcYvoDmrBmH1W/csmeG/G8ZGl6RaURTl0VbUSGkrGRZ7IzBAqtGN18yrBLDDCJek93bJMqTDo0qVFFLxftKFKI0dVOWbWU4l0ISit1Xn6qTDp8ycP0VqWTdh7tHYaCDA4cMrkeroYPXW64zXCDpH9zqVYJ+jDvjEiCD9Kphwe3gqMDDj9A9FKYhGNPnWr5rFCqTS1QqFw02ORoucs3rVtRF3zYCIQPUmjSkydou8nN61uhXeh4I6OD31ydX3p1c1ns6hQxCdNvzw3keTm/C9PqPP3cEyfrDcRb+42jGeRqHlPWYjTdccs37vJIF5oL3Td5y1eSqr6SRYmfULjnjvB4tTttCQb3lTNP4iPWrlG8vfh3PLvt3by7O332e8qx5/4uJw8mF4a/+x5QT4YES5WNIiUrIvjG5VIXIhSr7vK+1yGWrK2mqUipRQgbfCMnTjrPmBcyJTIQtcsI0eLcu0AEum1bfpva8bl4aqZ/WUGr2n5S8of7JR7GTO8lVkSvdqFyYts97JWTOd1W9aw1v2+IFs/LJzfKFivVQD/5qemOjuP4cUnj/6rbqf6LzgKeQJs6MNOkztDiQhw7W5ZYi3P8VAAD//1A4RCFmBgAA
  metadata:
    annotations:
      applyset.kubernetes.io/additional-namespaces: ""
      applyset.kubernetes.io/contains-group-kinds: ConfigMap,Deployment.apps
      applyset.kubernetes.io/tooling: upyet/v1
      upyet.dev/format: "1"
    labels:
      applyset.kubernetes.io/id: applyset-tKxXg70Masc1Goxf4fB0hZqNMWYbSmdVPAaq20rFfm8-v1
      upyet.dev/release: shop
    name: upyet.release.shop
  type: upyet.dev/release
- data:
    data: H4sIAAAAAAAE/2zQsWrDMBDG8b2P8c1ysezEqW8tZOuWZmjpcLbOrkgsCVkplKB3L3YIXTLqfxL3Q1dwsEeJs/UOhB8NBcOJQVcwCOlbbJyRFU7WGRBevRvs+MYBCpMkNny73EfhZL072EnmxFMAoSqrptBVUZeHckvblurNBxQmdjyK2Vs5mxn0+cgwrMPDbxAQ9uvhuNhu/agX30B36TPomhUGWtw55/uOCMLp0kmfzsUKFCj4IHGlgvAeDK8x2WnZ9FCcvxQcr/PBR7Gjwy3Mgfvl1ejPRpYYZfaX2Mv/h1Z1BYWLNSDoRrfa6K6o25KLje6a4kX3TdF3dTu0m93Q7wQ5P/0FAAD//xAZh5GUAQAA
  metadata:
    annotations:
      upyet.dev/format: "1"
    labels:
      upyet.dev/release: shop
    name: upyet.revision.shop.6c0c059c1b34042f562283f11949ea47.0
  type: upyet.dev/revision
- data:
    data: H4sIAAAAAAAE/4zMoQ7CUAxGYb/HOPoabC0ai//DCrmBtQtbZpa+O0FgyfQ5+XY096u/l56BsZ1ojFqF7Qgjw6nGs8eIcc6498dFM43JV/3O0OQYt/xmqoY/7GHt5dp8oWr4BAAA///vUAbypQAAAA==
  metadata:
    annotations:
      upyet.dev/format: "1"
    labels:
      upyet.dev/release: shop
    name: upyet.revision.shop.eede6bdb5d6e9a3cd13b29642e4cf5e8.0
  type: upyet.dev/revision
- data:
    data: H4sIAAAAAAAE/4zQvWorMRDF8d6PcWrBvenCdCFuDE4IBNyEFLPa8UZ49YE0iQli3j2sccC4iWuh85d+HVzCTmoLOYHApbR/X3dwOIQ0grCWMufvKEnhEEV5ZGVQx8yDzA3UwaWAcJQB5pA4CghHGWAOrYgHdTSZxWuuoI7I6j+2PMjcQB0Xt81BJZaZVZaT+FftIuBzUg5JagO9dYTIk4Cwed49bDdruN93LTWHKjyGJK291DycWurLa/YH0SVcclXQ/X8zezczW10hnXzGswODkD9rWz5/NnvMaR+mJy5XZIlPNvtcJUwJNwzrMd++63Pahwlmq58AAAD//z8zvDLVAQAA
  metadata:
    annotations:
      upyet.dev/format: "1"
    labels:
      upyet.dev/release: shop
    name: upyet.revision.shop.f13ef64652083e049939207ffa0a36d6.0
  type: upyet.dev/revision
