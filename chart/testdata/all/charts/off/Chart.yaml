{apiVersion: v2, name: "off", version: 1.0.0}
