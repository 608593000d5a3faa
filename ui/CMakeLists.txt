add_library(ui_settings INTERFACE)
target_compile_definitions(ui_settings INTERFACE QT_NO_KEYWORDS)
target_link_libraries(ui_settings INTERFACE core_settings Qt6::Widgets QScintilla)

set(headers
    <chrono> <condition_variable> <deque> <filesystem> <functional> <map> <set> <span> <thread> <fmt/format.h>
    <QApplication> <QBoxLayout> <QComboBox> <QHeaderView> <QKeyEvent> <QLabel> <QLineEdit> <QMenu> <QPainter>
    <QPushButton> <QStyledItemDelegate> <QTableView> <QTimer> <QToolButton> [["core/run/run.h"]])

set(coreLayers ${layers})
foreach(folder IN ITEMS kit model editor inspect playground cache learn shell)
    kernelpad_layer(${folder} Qt6::Charts Qt6::Svg)
    kernelpad_share_headers(ui_${folder} ui_kit ${headers})
    if(folder MATCHES "^(kit|editor|cache)$") # These work on each key, or on each of a cache's entries.
        target_compile_options(ui_${folder} PRIVATE ${lightOptimisation})
    else()
        target_compile_options(ui_${folder} PRIVATE ${leastOptimisation})
    endif()
endforeach()
list(REMOVE_ITEM layers ${coreLayers})

kernelpad_sources(classes .)
list(FILTER classes INCLUDE REGEX "\\.h$")
add_custom_command(OUTPUT meta_objects.cpp DEPENDS ${classes} ${PROJECT_SOURCE_DIR}/cmake/MetaObjects.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DMOC=$<TARGET_FILE:Qt6::moc> -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=meta_objects.cpp
            -P ${PROJECT_SOURCE_DIR}/cmake/MetaObjects.cmake)
add_library(ui_meta OBJECT meta_objects.cpp)
target_link_libraries(ui_meta PRIVATE ui_settings Qt6::Charts Qt6::Svg)
target_compile_options(ui_meta PRIVATE ${leastOptimisation})
kernelpad_share_headers(ui_meta ui_kit)

add_library(kernelpad_ui STATIC)
target_link_libraries(kernelpad_ui PUBLIC kernelpad_core ui_settings PRIVATE ${layers} ui_meta)

set(resourceFolder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB resources CONFIGURE_DEPENDS ${resourceFolder}/icons/*.svg ${resourceFolder}/examples/*/*
     ${resourceFolder}/gallery/*.png)
qt_add_resources(kernelpad_ui kernelpad PREFIX / BASE ${resourceFolder} FILES ${resources})
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(kernelpad_ui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR}
                 FILES ${manual} ${PROJECT_SOURCE_DIR}/README.md)
