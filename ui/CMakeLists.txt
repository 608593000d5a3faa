kernelpad_sources(sources .)
add_library(kernelpad_ui STATIC ${sources})
set_target_properties(kernelpad_ui PROPERTIES AUTOMOC ON)
target_compile_definitions(kernelpad_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(kernelpad_ui PUBLIC kernelpad_core Qt6::Widgets QScintilla PRIVATE Qt6::Charts Qt6::Svg)
target_precompile_headers(kernelpad_ui PRIVATE
    <chrono> <condition_variable> <deque> <filesystem> <functional> <map> <span> <thread> <fmt/format.h>
    <QApplication> <QBoxLayout> <QComboBox> <QHeaderView> <QKeyEvent> <QLabel> <QLineEdit> <QMenu> <QPainter>
    <QPushButton> <QStyledItemDelegate> <QTableView> <QTimer> <QToolButton>)

set(resourceFolder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB resources CONFIGURE_DEPENDS ${resourceFolder}/icons/*.svg ${resourceFolder}/examples/*/*
     ${resourceFolder}/gallery/*.png)
qt_add_resources(kernelpad_ui kernelpad PREFIX / BASE ${resourceFolder} FILES ${resources})
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(kernelpad_ui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR}
                 FILES ${manual} ${PROJECT_SOURCE_DIR}/README.md)
