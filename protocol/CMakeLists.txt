find_package(nlohmann_json REQUIRED GLOBAL)

heatline_library(heatline_protocol .)
target_link_libraries(heatline_protocol PUBLIC nlohmann_json::nlohmann_json)
