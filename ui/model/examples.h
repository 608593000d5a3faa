#pragma once

#include "core/base/files.h"

#include <QString>

namespace kp::ui {

/// One of resources/examples, which are built into the program.
struct Example {
    QString folder; ///< "01_saxpy".
    QString title;
    QString description;

    /// The resource that pictures it in the gallery, or nothing for one that is no demo.
    QString picture() const;
    /// Where the user's copy is, or will be.
    fs::path copyFolder() const;
};

const std::vector<Example>& examples();

/// The example of which this file is part of the user's copy, or null.
const Example* exampleOwning(const fs::path& file);

enum class ExistingFiles { Keep, Replace };

/// Makes the user's copy, and gives its project file. Throws Error.
fs::path copyExample(const Example& example, ExistingFiles existing);

} // namespace kp::ui
