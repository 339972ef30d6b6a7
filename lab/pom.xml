<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-lab</artifactId>
  <description>Load generation and experiments.</description>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-sim</artifactId></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-planner</artifactId></dependency>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-server</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
    <dependency><groupId>org.apache.commons</groupId><artifactId>commons-csv</artifactId></dependency>
    <dependency><groupId>org.apache.commons</groupId><artifactId>commons-text</artifactId></dependency>
    <dependency><groupId>org.hdrhistogram</groupId><artifactId>HdrHistogram</artifactId></dependency>
    <dependency><groupId>org.agrona</groupId><artifactId>agrona</artifactId><version>2.6.0</version></dependency>
  </dependencies>
</project>
