<?xml version="1.0" encoding="UTF-8"?>
<!-- Users' projects, with no code. Maven works out the class path of each, and DependenciesIT runs a program on it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId>
  <artifactId>applications</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>plain</module>
    <module>oldest</module>
    <module>newest</module>
    <module>first-netty-4.2</module>
    <module>spring-boot-3.3.5</module>
    <module>spring-boot-3.5.7</module>
    <module>spring-boot-4.2.0</module>
    <module>own-netty-4.1</module>
    <module>own-netty-4.2</module>
    <module>own-netty-buffer</module>
    <module>own-epoll</module>
  </modules>

  <properties>
    <slf4j.version>@slf4j.version@</slf4j.version>
    <jupiter.version>@junit.version@</jupiter.version>
  </properties>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId><version>@project.version@</version></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-kv</artifactId><version>@project.version@</version></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-micrometer</artifactId><version>@project.version@</version></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-sim</artifactId><version>@project.version@</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>${slf4j.version}</version></dependency>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-api</artifactId><version>${jupiter.version}</version></dependency>
  </dependencies>
</project>
