<?xml version="1.0" encoding="UTF-8"?>
<!-- The oldest supported version of everything. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example</groupId><artifactId>applications</artifactId><version>1</version></parent>
  <artifactId>oldest</artifactId>

  <properties>
    <slf4j.version>1.7.36</slf4j.version>
    <jupiter.version>5.10.5</jupiter.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.netty</groupId><artifactId>netty-bom</artifactId><version>4.1.114.Final</version>
        <type>pom</type><scope>import</scope>
      </dependency>
      <dependency><groupId>io.micrometer</groupId><artifactId>micrometer-core</artifactId><version>1.9.17</version></dependency>
      <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>${slf4j.version}</version></dependency>
      <dependency><groupId>org.jctools</groupId><artifactId>jctools-core</artifactId><version>4.0.2</version></dependency>
      <dependency><groupId>org.jspecify</groupId><artifactId>jspecify</artifactId><version>1.0.0</version></dependency>
    </dependencies>
  </dependencyManagement>
</project>
