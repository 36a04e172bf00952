// From a text file to words that can be compared byte by byte.
#pragma once

#include <optional>
#include <string>

namespace example {

/// The file's text in UTF-8, case-folded and in NFC, with spaces for all that is not part of a
/// word. It begins and ends with a space. The file is UTF-8, or in the `encoding` that iconv names.
///
/// A word is a run of letters, marks and digits. An apostrophe between two of them belongs to it,
/// and is made straight. Invisible characters, such as soft hyphens, are dropped.
std::string read_words(const std::string& path, const std::optional<std::string>& encoding);

} // namespace example
