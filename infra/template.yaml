AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: xldiff, code review for Excel. docs/service/aws.md says how to deploy and run it.

Parameters:
  SnapshotRepoUrl:
    Type: String
    Description: The Snapshot Repo, by https or ssh. Its credential goes in the worker's secret, not here.
    AllowedPattern: "(?!https?://[^/]*@).+"
  WorkerSecretArn:
    Type: String
    Description: >-
      A Secrets Manager secret, as a JSON object: SNAPSHOT_REPO_TOKEN, or SNAPSHOT_REPO_SSH_KEY and
      SNAPSHOT_REPO_KNOWN_HOSTS; CALLBACK_SECRET if callbacks are on; and any APPROVAL_CALLBACK_URL.
    AllowedPattern: "arn:.+"
  ApiAccess:
    Type: String
    Description: With open-to-the-internet, anyone who learns the URL can read and write the Snapshot Repo.
    AllowedValues: [tokens, open-to-the-internet]
    Default: tokens
  AlarmEmail: { Type: String, Default: "", Description: Who hears of alarms. }
  WorkerConcurrency: { Type: Number, Default: 4, MinValue: 2, MaxValue: 1000 }
  WorkerMemoryMb: { Type: Number, Default: 3008, MinValue: 1024, MaxValue: 10240 }
  WorkerDiskMb: { Type: Number, Default: 4096, MinValue: 1024, MaxValue: 10240 }
  RequestsPerSecond: { Type: Number, Default: 100, MinValue: 1 }
  MaxUploadBytes: { Type: Number, Default: 209715200, MinValue: 1, MaxValue: 5000000000 }
  MaxQueuedJobs: { Type: Number, Default: 10000, MinValue: 1 }
  ExtractionTimeoutSeconds: { Type: Number, Default: 900, MinValue: 1, MaxValue: 900 }
  ResultTtlSeconds: { Type: Number, Default: 36000, MinValue: 60, MaxValue: 86400 }
  JobLeaseSeconds: { Type: Number, Default: 60, MinValue: 5, MaxValue: 900 }
  SnapshotRepoBranch: { Type: String, Default: "" }
  SnapshotRepoMaxFileBytes: { Type: Number, Default: 104857600, MinValue: 1048576 }
  SnapshotCommitterName: { Type: String, Default: "" }
  SnapshotCommitterEmail: { Type: String, Default: "" }
  TrackedOriginRef: { Type: String, Default: "" }
  AllowedRepoPrefixes: { Type: String, Default: "" }
  AllowedFetchHosts: { Type: String, Default: "" }
  IncludeEvaluatedDefault: { Type: String, Default: "false", AllowedValues: ["true", "false"] }
  CallbacksEnabled: { Type: String, Default: "false", AllowedValues: ["true", "false"] }
  MaxJobsPerUser: { Type: Number, Default: 200, MinValue: 1, MaxValue: 4000 }
  MaxBytesPerUser: { Type: Number, Default: 21474836480, MinValue: 1 }
  LogLevel: { Type: String, Default: INFO, AllowedValues: [ERROR, WARN, INFO, DEBUG] }

Conditions:
  HasTokens: !Equals [!Ref ApiAccess, tokens]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    MemorySize: 256
    Timeout: 60
    LoggingConfig:
      LogGroup: !Ref Logs
    Environment:
      Variables:
        BLOB_BUCKET: !Ref BlobBucket
        JOB_TABLE: !Ref JobTable
        JOB_QUEUE_URL: !Ref JobQueue
        SNAPSHOT_REPO_URL: !Ref SnapshotRepoUrl
        ALLOWED_REPO_PREFIXES: !Ref AllowedRepoPrefixes
        ALLOWED_FETCH_HOSTS: !Ref AllowedFetchHosts
        MAX_UPLOAD_BYTES: !Ref MaxUploadBytes
        RESULT_TTL_SECONDS: !Ref ResultTtlSeconds
        INCLUDE_EVALUATED_DEFAULT: !Ref IncludeEvaluatedDefault
        CALLBACKS_ENABLED: !Ref CallbacksEnabled
        LOG_LEVEL: !Ref LogLevel

Resources:
  # Storage

  BlobBucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: { SSEAlgorithm: AES256 }
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          # Longer than ResultTtlSeconds can be. The service itself refuses what has expired.
          - { Id: expire, Status: Enabled, ExpirationInDays: 2 }
      # For the web page. A request still needs a presigned link.
      CorsConfiguration:
        CorsRules:
          - { AllowedMethods: [GET, PUT], AllowedOrigins: ["*"], AllowedHeaders: ["*"] }

  DropBucket:
    Type: AWS::S3::Bucket
    DependsOn: DropPermission
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: { SSEAlgorithm: AES256 }
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      # So that a file which is soon written over is still read as it was.
      VersioningConfiguration: { Status: Enabled }
      LifecycleConfiguration:
        Rules:
          - Id: old-versions
            Status: Enabled
            NoncurrentVersionExpiration: { NoncurrentDays: 7 }
            AbortIncompleteMultipartUpload: { DaysAfterInitiation: 1 }
            ExpiredObjectDeleteMarker: true
          - { Id: outcomes, Status: Enabled, Prefix: outcomes/, ExpirationInDays: 30 }
      NotificationConfiguration:
        LambdaConfigurations:
          - Event: s3:ObjectCreated:*
            Function: !GetAtt DropFunction.Arn
            Filter: { S3Key: { Rules: [{ Name: prefix, Value: drop/ }] } }

  BlobBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref BlobBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt BlobBucket.Arn, !Sub "${BlobBucket.Arn}/*"]
            Condition: { Bool: { "aws:SecureTransport": "false" } }

  DropBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref DropBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt DropBucket.Arn, !Sub "${DropBucket.Arn}/*"]
            Condition: { Bool: { "aws:SecureTransport": "false" } }

  JobTable:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{ AttributeName: id, AttributeType: S }]
      KeySchema: [{ AttributeName: id, KeyType: HASH }]
      TimeToLiveSpecification: { AttributeName: expires_at, Enabled: true }

  JobQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      # Just over the worker's timeout. The usual advice of six times that allows for throttled
      # invocations, which MaximumConcurrency avoids. A job whose worker dies does not wait for this.
      VisibilityTimeout: 960
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5 }

  # Waiting for git, or for a callback's receiver, must not use up WorkerConcurrency.
  CommitQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 960
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5 }

  CallbackQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 960
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5 }

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 360

  # S3 events that the drop function failed on three times.
  LostDropQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  ApiSecret:
    Type: AWS::SecretsManager::Secret
    Condition: HasTokens
    Properties:
      Description: Who may use the xldiff API, as API_TOKENS and USERS.
      GenerateSecretString:
        SecretStringTemplate: "{}"
        GenerateStringKey: API_TOKENS
        PasswordLength: 40
        ExcludePunctuation: true

  # Holds the audit log.
  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: 365

  # The API

  Api:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Ref AWS::StackName
      ProtocolType: HTTP

  ApiIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt ApiFunction.Arn
      PayloadFormatVersion: "2.0"

  ApiRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: $default
      Target: !Sub integrations/${ApiIntegration}

  ApiStage:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref Api
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref RequestsPerSecond
        ThrottlingBurstLimit: !Ref RequestsPerSecond

  ApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref ApiFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ApiFunction:
    Type: AWS::Serverless::Function
    Metadata: { DockerContext: .., Dockerfile: infra/Dockerfile, DockerBuildTarget: api }
    Properties:
      PackageType: Image
      MemorySize: 512
      Timeout: 29
      Environment:
        Variables:
          SECRET_ARN: !If [HasTokens, !Ref ApiSecret, ""]
          REQUIRE_API_TOKENS: !If [HasTokens, "true", ""]
          MAX_QUEUED_JOBS: !Ref MaxQueuedJobs
          MAX_JOBS_PER_USER: !Ref MaxJobsPerUser
          MAX_BYTES_PER_USER: !Ref MaxBytesPerUser
          LOOKUP_WAIT_SECONDS: "24"
      Policies:
        - Statement:
            # Without it S3 answers 403, not 404, for a key that is missing.
            - { Effect: Allow, Action: "s3:ListBucket", Resource: !GetAtt BlobBucket.Arn }
            - { Effect: Allow, Action: "s3:GetObject", Resource: !Sub "${BlobBucket.Arn}/*" }
            - Effect: Allow
              Action: ["s3:PutObject", "s3:PutObjectTagging"]
              Resource: [!Sub "${BlobBucket.Arn}/jobs/*", !Sub "${BlobBucket.Arn}/uploads/*"]
            - { Effect: Allow, Action: "s3:DeleteObject", Resource: !Sub "${BlobBucket.Arn}/jobs/*" }
            - { Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt JobTable.Arn }
            - { Effect: Allow, Action: ["sqs:SendMessage", "sqs:GetQueueAttributes"], Resource: !GetAtt JobQueue.Arn }
            - !If
              - HasTokens
              - { Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref ApiSecret }
              - !Ref AWS::NoValue

  # Jobs

  WorkerFunction:
    Type: AWS::Serverless::Function
    Metadata: { DockerContext: .., Dockerfile: infra/Dockerfile, DockerBuildTarget: worker }
    Properties:
      PackageType: Image
      MemorySize: !Ref WorkerMemoryMb
      EphemeralStorage: { Size: !Ref WorkerDiskMb }
      Timeout: 900
      # It sends itself delayed messages, and Lambda would cut such a chain off at the 16th.
      RecursiveLoop: Allow
      Environment:
        Variables:
          SECRET_ARN: !Ref WorkerSecretArn
          DROP_BUCKET: !Ref DropBucket
          COMMIT_QUEUE_URL: !Ref CommitQueue
          CALLBACK_QUEUE_URL: !Ref CallbackQueue
          SNAPSHOT_REPO_MAX_FILE_BYTES: !Ref SnapshotRepoMaxFileBytes
          EXTRACTION_TIMEOUT_SECONDS: !Ref ExtractionTimeoutSeconds
          JOB_LEASE_SECONDS: !Ref JobLeaseSeconds
          SNAPSHOT_REPO_BRANCH: !Ref SnapshotRepoBranch
          SNAPSHOT_COMMITTER_NAME: !Ref SnapshotCommitterName
          SNAPSHOT_COMMITTER_EMAIL: !Ref SnapshotCommitterEmail
          TRACKED_ORIGIN_REF: !Ref TrackedOriginRef
      Policies:
        - Statement:
            - { Effect: Allow, Action: "s3:ListBucket", Resource: !GetAtt BlobBucket.Arn }
            - Effect: Allow
              Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
              Resource: [!Sub "${BlobBucket.Arn}/jobs/*", !Sub "${BlobBucket.Arn}/snapshots/*"]
            - { Effect: Allow, Action: "s3:PutObject", Resource: !Sub "${DropBucket.Arn}/outcomes/*" }
            - { Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt JobTable.Arn }
            - Effect: Allow
              Action: ["sqs:SendMessage", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
              Resource: [!GetAtt JobQueue.Arn, !GetAtt CommitQueue.Arn, !GetAtt CallbackQueue.Arn]
            - { Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref WorkerSecretArn }

  WorkerSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref WorkerFunction
      EventSourceArn: !GetAtt JobQueue.Arn
      BatchSize: 1
      ScalingConfig: { MaximumConcurrency: !Ref WorkerConcurrency }

  # The snapshots of one invocation share a push. A larger batch would need a window, which delays each,
  # so behind a backlog the worker fetches more itself.
  CommitSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref WorkerFunction
      EventSourceArn: !GetAtt CommitQueue.Arn
      BatchSize: 10
      # The least that is allowed, since a branch takes one push at a time.
      ScalingConfig: { MaximumConcurrency: 2 }

  CallbackSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref WorkerFunction
      EventSourceArn: !GetAtt CallbackQueue.Arn
      BatchSize: 10
      ScalingConfig: { MaximumConcurrency: 4 }

  DeadLetterFunction:
    Type: AWS::Serverless::Function
    Metadata: { DockerContext: .., Dockerfile: infra/Dockerfile, DockerBuildTarget: dead-letter }
    Properties:
      PackageType: Image
      Policies:
        - Statement:
            - { Effect: Allow, Action: "s3:DeleteObject", Resource: !Sub "${BlobBucket.Arn}/jobs/*" }
            - { Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt JobTable.Arn }
            - { Effect: Allow, Action: "sqs:SendMessage", Resource: !GetAtt JobQueue.Arn }
            - Effect: Allow
              Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
              Resource: !GetAtt DeadLetterQueue.Arn

  DeadLetterSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref DeadLetterFunction
      EventSourceArn: !GetAtt DeadLetterQueue.Arn
      BatchSize: 1

  # Dropped files

  DropFunction:
    Type: AWS::Serverless::Function
    Metadata: { DockerContext: .., Dockerfile: infra/Dockerfile, DockerBuildTarget: drop }
    Properties:
      PackageType: Image
      DeadLetterQueue: { Type: SQS, TargetArn: !GetAtt LostDropQueue.Arn }
      Policies:
        - Statement:
            - { Effect: Allow, Action: ["s3:PutObject", "s3:PutObjectTagging"], Resource: !Sub "${BlobBucket.Arn}/jobs/*" }
            - { Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt JobTable.Arn }
            - { Effect: Allow, Action: "sqs:SendMessage", Resource: !GetAtt JobQueue.Arn }

  # Apart from the function, since the bucket already depends on that.
  DropReadPolicy:
    Type: AWS::IAM::Policy
    Properties:
      PolicyName: read-drops
      Roles: [!Ref DropFunctionRole]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Action: ["s3:ListBucket", "s3:ListBucketVersions"], Resource: !GetAtt DropBucket.Arn }
          - { Effect: Allow, Action: ["s3:GetObject", "s3:GetObjectVersion"], Resource: !Sub "${DropBucket.Arn}/drop/*" }

  DropPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref DropFunction
      Principal: s3.amazonaws.com
      SourceAccount: !Ref AWS::AccountId

  # Alarms

  Alarms:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: { TopicArn: !Ref Alarms, Protocol: email, Endpoint: !Ref AlarmEmail }

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API answers with 5xx.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{ Name: ApiId, Value: !Ref Api }]
      Statistic: Sum
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  WorkerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Workers crash, or cannot reach storage.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{ Name: FunctionName, Value: !Ref WorkerFunction }]
      Statistic: Sum
      Threshold: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  BacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A job has waited for half an hour.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{ Name: QueueName, Value: !GetAtt JobQueue.QueueName }]
      Statistic: Maximum
      Threshold: 1800
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  CommitBacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A snapshot has waited half an hour for its commit.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{ Name: QueueName, Value: !GetAtt CommitQueue.QueueName }]
      Statistic: Maximum
      Threshold: 1800
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No worker could handle a message.
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{ Name: FunctionName, Value: !Ref DeadLetterFunction }]
      Statistic: Sum
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  LostDropsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A dropped file did not become a job.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{ Name: QueueName, Value: !GetAtt LostDropQueue.QueueName }]
      Statistic: Maximum
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

Outputs:
  ApiUrl:
    Description: The web page, and the value for --server.
    Value: !GetAtt Api.ApiEndpoint
  ApiSecretArn:
    Condition: HasTokens
    Description: Holds API_TOKENS, and any USERS.
    Value: !Ref ApiSecret
  DropUrl:
    Description: A workbook put below this is committed. Its outcome appears below outcomes/.
    Value: !Sub s3://${DropBucket}/drop/
  LogGroup:
    Value: !Ref Logs
  AlarmTopicArn:
    Value: !Ref Alarms
