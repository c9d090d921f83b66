dir/b.sh
