<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.refcask</groupId>
    <artifactId>refcask</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>conformance-job</artifactId>
  <description>The probe that admits or rejects a store</description>

  <dependencies>
    <dependency>
      <groupId>dev.refcask</groupId>
      <artifactId>core</artifactId>
    </dependency>

    <dependency>
      <groupId>dev.refcask</groupId>
      <artifactId>core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
