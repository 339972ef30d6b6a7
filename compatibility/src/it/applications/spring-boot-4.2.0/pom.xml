<?xml version="1.0" encoding="UTF-8"?>
<!-- An application whose versions are all Spring Boot's. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>
  <groupId>org.example</groupId>
  <artifactId>spring-boot-4.2.0</artifactId>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId><version>@project.version@</version></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-kv</artifactId><version>@project.version@</version></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-micrometer</artifactId><version>@project.version@</version></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-sim</artifactId><version>@project.version@</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId></dependency>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-api</artifactId></dependency>
  </dependencies>
</project>
