<?xml version="1.0" encoding="UTF-8"?>
<!-- For the node whose faces cross a network. Fast DDS would send a face as one 40 kB datagram,
     which is lost whole with any of its packets. This sends packet-sized pieces, and soon sends
     the lost ones again. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="rgbd_face_ros_link" is_default_profile="true">
    <rtps>
      <propertiesPolicy>
        <properties>
          <property>
            <name>fastdds.max_message_size</name>
            <value>1400</value>
          </property>
        </properties>
      </propertiesPolicy>
    </rtps>
  </participant>
  <data_writer profile_name="rgbd_face_ros_link_writer" is_default_profile="true">
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>20000000</nanosec></heartbeatPeriod>
      <nackResponseDelay><sec>0</sec><nanosec>0</nanosec></nackResponseDelay>
    </times>
  </data_writer>
</profiles>
