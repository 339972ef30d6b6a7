<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats><format>tar.gz</format></formats>
  <files>
    <file><source>../hedgerow</source><outputDirectory>bin</outputDirectory><fileMode>0755</fileMode></file>
    <file><source>target/hedgerow.jar</source><outputDirectory>lib</outputDirectory><fileMode>0644</fileMode></file>
    <file><source>target/hedgerow.bash</source><outputDirectory>share</outputDirectory><fileMode>0644</fileMode></file>
    <file><source>src/dist/hedgerow.service</source><outputDirectory>share</outputDirectory><fileMode>0644</fileMode></file>
    <file><source>../README.md</source><fileMode>0644</fileMode></file>
  </files>
  <fileSets>
    <fileSet><directory>../docs</directory><outputDirectory>docs</outputDirectory></fileSet>
    <fileSet><directory>../monitoring</directory><outputDirectory>monitoring</outputDirectory></fileSet>
    <fileSet>
      <directory>../deploy</directory>
      <outputDirectory>deploy</outputDirectory>
      <includes><include>kube*/**</include></includes>
    </fileSet>
  </fileSets>
</assembly>
