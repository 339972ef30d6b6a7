<?xml version="1.0" encoding="UTF-8"?>
<!-- No BOM, but the application names the same jars as Hedgerow does, so all of its versions win. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example</groupId><artifactId>applications</artifactId><version>1</version></parent>
  <artifactId>own-epoll</artifactId>

  <dependencies>
    <dependency><groupId>io.netty</groupId><artifactId>netty-handler</artifactId><version>4.1.114.Final</version></dependency>
    <dependency>
      <groupId>io.netty</groupId><artifactId>netty-transport-native-epoll</artifactId><version>4.1.114.Final</version>
      <classifier>linux-x86_64</classifier>
    </dependency>
  </dependencies>
</project>
