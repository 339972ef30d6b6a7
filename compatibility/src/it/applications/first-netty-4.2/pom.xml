<?xml version="1.0" encoding="UTF-8"?>
<!-- The oldest release of Netty 4.2. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example</groupId><artifactId>applications</artifactId><version>1</version></parent>
  <artifactId>first-netty-4.2</artifactId>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.netty</groupId><artifactId>netty-bom</artifactId><version>4.2.0.Final</version>
        <type>pom</type><scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
