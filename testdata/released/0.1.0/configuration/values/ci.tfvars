from_file = "#!/bin/sh\necho from the file\n"
