<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.refcask</groupId>
    <artifactId>refcask</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>crds</artifactId>
  <description>GitBackend and GitRepository, from which the CRDs are generated</description>

  <properties>
    <!-- The version that the operator SDK brings. -->
    <fabric8.version>7.5.2</fabric8.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client-api</artifactId>
      <version>${fabric8.version}</version>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>generator-annotations</artifactId>
      <version>${fabric8.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.fabric8</groupId>
        <artifactId>crd-generator-maven-plugin</artifactId>
        <version>${fabric8.version}</version>
        <executions>
          <execution>
            <goals>
              <goal>generate</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <customResourceClasses>
            <class>dev.refcask.crds.GitBackend</class>
            <class>dev.refcask.crds.GitRepository</class>
          </customResourceClasses>
          <minimizeQuotes>true</minimizeQuotes>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
