<?xml version="1.0" encoding="UTF-8"?>
<!-- No BOM, and Hedgerow comes first. So its netty-handler and epoll run on the application's newer jars. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example</groupId><artifactId>applications</artifactId><version>1</version></parent>
  <artifactId>own-netty-4.2</artifactId>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId><version>@project.version@</version></dependency>
    <dependency><groupId>io.netty</groupId><artifactId>netty-codec-http</artifactId><version>@netty42.version@</version></dependency>
  </dependencies>
</project>
