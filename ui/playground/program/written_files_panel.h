#pragma once

#include <QWidget>

#include <filesystem>

class QStackedWidget;
class QTableView;

namespace kp::ui {

class Label;
class PicturePreview;
class Placeholder;
class ProgramSession;
class TextTable;
class TextView;
struct WrittenFile;

/// What a confined program wrote, with a look at each file and a way to keep it. No file is handed to another program,
/// which could run it.
class WrittenFilesPanel : public QWidget {
    Q_OBJECT

public:
    explicit WrittenFilesPanel(const ProgramSession& program);

private:
    const WrittenFile* selected() const;
    void showFiles();
    void showPreview();
    void saveCopy();

    const ProgramSession& m_program;
    TextTable* m_model;
    QTableView* m_table;
    Label* m_status;
    TextView* m_text;
    PicturePreview* m_picture;
    QStackedWidget* m_previews;
    Placeholder* m_noPreview;
};

} // namespace kp::ui
