apiVersion: v2
name: refcask
description: Git hosting whose only state is an S3 bucket
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [git, s3, operator]
