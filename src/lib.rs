mod limits; mod source; mod syntax; mod value; mod wording; mod yaml;
mod eval; mod workspace;
