# Generated from shared/api by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sourcepolicies.holdfast.dev
  labels:
    app.kubernetes.io/part-of: holdfast
spec:
  group: holdfast.dev
  names:
    kind: SourcePolicy
    listKind: SourcePolicyList
    plural: sourcepolicies
    singular: sourcepolicy
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Action
          type: string
          jsonPath: .spec.action
        - name: Kinds
          type: string
          jsonPath: .spec.kinds
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A SourcePolicy says which repositories, images, charts, packages and models may be deployed.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: What is wanted.
              type: object
              properties:
                action:
                  default: Deny
                  description: Deny refuses the resource. Warn has kubectl print why.
                  type: string
                  enum:
                    - Deny
                    - Warn
                kinds:
                  description: "The kinds that it applies to. Default: every deployable kind."
                  minItems: 1
                  type: array
                  items:
                    type: string
                    enum:
                      - App
                      - Release
                      - WarbleApp
                      - Baseline
                namespaceSelector:
                  description: "The namespaces whose resources it applies to. Default: all."
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that must all have these values.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Requirements that must all hold.
                      maxItems: 64
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            minLength: 1
                            maxLength: 317
                            description: The label.
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How the label is tested.
                          values:
                            description: The values, for In and NotIn.
                            maxItems: 256
                            type: array
                            items:
                              type: string
                              maxLength: 63
                        required:
                          - key
                          - operator
                        x-kubernetes-validations:
                          - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                            message: In and NotIn need values, and Exists and DoesNotExist take none
                rules:
                  minItems: 1
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      expression:
                        type: string
                        minLength: 1
                        maxLength: 8192
                        description: CEL over source, object and namespaceObject. It runs once for each source, and must be true.
                      message:
                        description: "What the author is told. Default: the expression."
                        type: string
                        maxLength: 1024
                      messageExpression:
                        description: CEL that gives the message. If it fails, message is used.
                        type: string
                        maxLength: 8192
                    required:
                      - expression
                  description: What every source must satisfy.
              required:
                - rules
